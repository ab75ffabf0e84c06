{{template "chunks.sql" .}},
-- history.Sampling.Weight.
kept AS (
  SELECT *
  FROM (
    SELECT
      *,
      MOD(MOD(created_ms + job_slot_ms, {{.LotteryModulus}}) * {{.LotteryMultiplier}}, {{.LotteryModulus}}) AS ticket,
      FARM_FINGERPRINT(CONCAT(project, ':', job_id)) AS job_hash
    FROM job_chunks
  )
  WHERE created_day IN UNNEST(@whole_days) OR (
    (reservation IN UNNEST(@reservations) OR project IN UNNEST(@chosen))
    AND (is_external OR work_class >= @heavy_class OR MOD(MOD(ticket * ticket, {{.LotteryModulus}}), @one_in) = 0)
  )
),
packed AS (
  SELECT
    created_day,
    MOD(ABS(MOD(job_hash, @pages)) + ABS(piece), @pages) AS page,
    CONCAT(
      FORMAT(
        ',%s,%s,%d,%d,%d,%d,%d,%d,%d,%d,%d,%d',
        reservation, project,
        IF(chunk_count = 1, 0, 1 + ABS(MOD(job_hash, 100000000000000000))),
        created_ms, started_ms, ended_ms, on_demand_bytes, IF(is_external, 1, 0), IF(trains_model, 1, 0),
        first_second, job_seconds, IFNULL(ARRAY_LENGTH(busy_seconds), 0)
      ),
      IFNULL((
        SELECT STRING_AGG(FORMAT(',%d,%d,%d', busy.moment - first_second, busy.slot_ms, busy.runnable), '')
        FROM UNNEST(busy_seconds) AS busy
      ), '')
    ) AS record
  FROM kept
)
SELECT CONCAT(CAST(created_day AS STRING), records) AS line
FROM (SELECT created_day, page, STRING_AGG(record, '') AS records FROM packed GROUP BY created_day, page)
