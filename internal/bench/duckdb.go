package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// peerQueries are the heart of slotestimate_utilization: usage by hour, and percentiles of job duration.
const peerQueries = `
SET autoinstall_known_extensions = false;
CREATE VIEW timeline AS SELECT * FROM '%s' WHERE ends_with(reservation_id, '.%s');

WITH seconds AS (
  SELECT period_start::TIMESTAMP AS second, sum(period_slot_ms::BIGINT) / 1000 AS slots FROM timeline GROUP BY period_start
)
SELECT date_trunc('hour', second) AS hour, sum(slots) / 3600, quantile_disc(slots, [0.5, 0.99]), max(slots) FROM seconds GROUP BY hour;

WITH jobs AS (
  SELECT any_value(job_creation_time)::TIMESTAMP AS created, any_value(job_end_time)::TIMESTAMP AS ended FROM timeline GROUP BY project_id, job_id
)
SELECT count(*), quantile_disc(date_diff('millisecond', created, ended), [0.5, 0.9, 0.95, 0.99]) FROM jobs;
`

func (b *bench) timeDuckDB(ctx context.Context, c benchCase) (timing, error) {
	file := filepath.Join(c.inputFolder(b.folder), "jobs_timeline."+string(c.files.Format))
	if c.files.Gzip {
		file += ".gz"
	}
	return timed(exec.CommandContext(ctx, b.duckDB, "-c", fmt.Sprintf(peerQueries, strings.ReplaceAll(file, "'", "''"), prod)))
}
