{{template "chunks.sql" .}},
-- Each chunk adds to sums of several kinds, so that one scan yields them all.
-- No key names a job: the result is bounded by the seconds and the projects.
sums AS (
  SELECT
    created_day, reservation, project IN UNNEST(@chosen) AS chosen,
    part.kind, part.owner, part.key1, part.key2, part.key3, part.key4,
    SUM(part.sum1) AS sum1, SUM(part.sum2) AS sum2, SUM(part.sum3) AS sum3
  FROM (
    SELECT
      *,
      {{template "cell" "DIV(created_ms, 1000)"}} AS created_cell,
      {{template "cell" "first_second"}} AS first_cell,
      {{template "cell" "first_second + GREATEST(job_seconds - 1, 0)"}} AS last_cell,
      -- history.RoundDuration.
      CAST(POW(10, GREATEST(LENGTH(CAST(GREATEST(ended_ms - created_ms, 0) AS STRING)) - 4, 0)) AS INT64) AS unit
    FROM job_chunks
  )
  CROSS JOIN UNNEST(ARRAY_CONCAT(
    ARRAY(
      SELECT AS STRUCT
        'load' AS kind, '' AS owner, busy.moment AS key1, 0 AS key2, 0 AS key3, 0 AS key4,
        busy.slot_ms AS sum1, 0 AS sum2, 0 AS sum3
      FROM UNNEST(busy_seconds) AS busy
    ),
    ARRAY<STRUCT<
      kind STRING, owner STRING, key1 INT64, key2 INT64, key3 INT64, key4 INT64, sum1 INT64, sum2 INT64, sum3 INT64
    >>[
      ('use', project, cell, 0, 0, 0,
        chunk_slot_ms, IF(is_external, chunk_slot_ms, 0), IF(on_demand_bytes = {{.Unknown}}, chunk_slot_ms, 0)),
      ('jobs', project, created_cell, first_cell, last_cell, 0,
        1, GREATEST(on_demand_bytes, 0), IF(trains_model, GREATEST(on_demand_bytes, 0), 0)),
      ('class', '', created_cell, first_cell, last_cell, work_class, 1, job_seconds, 0),
      ('duration', '', created_cell, DIV(ended_ms - created_ms + DIV(unit, 2), unit) * unit, 0, 0,
        IF(ended_ms = 0, 0, 1), 0, 0),
      ('seen', '', DIV(last_seen, 3600) * 3600, IF(ended_ms = 0, 1, 0), 0, 0, 1, 0, 0)
    ]
  )) AS part
  WHERE part.sum1 != 0 AND (is_first_chunk OR part.kind IN ('load', 'use'))
  GROUP BY created_day, reservation, chosen, kind, owner, key1, key2, key3, key4
),
pages AS (
  SELECT
    created_day, kind, reservation, chosen,
    IF(kind = 'load', DIV(key1, 3600) * 3600, MOD(FARM_FINGERPRINT(owner), 4)) AS page,
    STRING_AGG(IF(
      kind = 'load',
      FORMAT('%d,%d', MOD(key1, 3600), sum1),
      FORMAT('%s,%d,%d,%d,%d,%d,%d,%d', owner, key1, key2, key3, key4, sum1, sum2, sum3)
    ), ',') AS records
  FROM sums
  GROUP BY created_day, kind, reservation, chosen, page
),
billed_minutes AS (
  SELECT reservation_name, UNIX_SECONDS(period_start) AS moment, MAX(period_autoscale_slot_seconds) AS slot_seconds
  FROM {{.View "RESERVATIONS_TIMELINE"}}
  WHERE {{.OnDays "period_start"}} AND reservation_name IS NOT NULL AND period_autoscale_slot_seconds IS NOT NULL
  GROUP BY reservation_name, moment
)
SELECT CONCAT(FORMAT('%d,%s,%s,%d,%d,', created_day, kind, reservation, IF(chosen, 1, 0), page), records) AS line
FROM pages
UNION ALL
SELECT CONCAT(FORMAT('%d,billed,%s,0,%d,', billed_day, reservation_name, billed_day * 86400), records)
FROM (
  SELECT
    DIV(moment, 86400) AS billed_day, reservation_name,
    STRING_AGG(FORMAT('%d,%d', MOD(moment, 86400), slot_seconds), ',') AS records
  FROM billed_minutes
  GROUP BY billed_day, reservation_name
)
