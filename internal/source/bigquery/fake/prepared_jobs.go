package fake

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/history"
)

func appendNumbers(record []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		record = strconv.AppendInt(append(record, ','), number, 10)
	}
	return record
}

func bit(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// page names a row of sql/jobs.sql.
type page struct {
	kind string
	history.Stream
	start int64
}

// pages is the records of each row.
type pages map[page][]byte

func (p pages) lines() (lines []string) {
	for page, records := range p {
		heading := appendNumbers([]byte(page.kind+","+page.Reservation), bit(page.Chosen), page.start)
		lines = append(lines, string(heading)+string(records))
	}
	return lines
}

// preparedJobs follows sql/jobs.sql.
func (s *Service) preparedJobs(ctx context.Context, day int64, sql string, given parameters) ([]string, error) {
	projects, _ := projectsIn(sql)
	set, filtered := s.createdOn(day, projects), given["around_from_0"] != nil
	request := history.Request{Chosen: given["chosen"]}
	if filtered {
		before, after := s.createdOn(day-1, projects).Jobs, s.createdOn(day+1, projects).Jobs
		around := history.JobSet{Jobs: slices.Concat(before, set.Jobs, after)}
		marked, err := around.WithRuns(ctx)
		if err != nil {
			return nil, err
		}
		set.Jobs = marked.Jobs[len(before):][:len(set.Jobs)]
	}
	samplings := map[string]history.Sampling{}
	heavyClasses, oneIns := given.numbers("heavy_classes"), given.numbers("one_ins")
	for i, name := range given["sampled"] {
		samplings[name] = history.Sampling{HeavyClass: int(heavyClasses[i]), OneIn: oneIns[i]}
	}
	now, pageCount, reread := given.numbers("now")[0], given.numbers("pages")[0], given.numbers("job_hashes")
	rows, dropped := pages{}, newSums(given.numbers("cuts"))
	for i, job := range set.Jobs {
		project, hash := set.Projects[job.Project], int64(i+1)<<32|job.CreatedMs%(history.Day*1000)
		stream, unsettled := request.StreamOf(set.Reservations[job.Reservation], project), isUnsettled(job, now)
		sampling := samplings[stream.Reservation]
		if stream.Chosen {
			sampling = samplings["(the chosen projects)"]
		}
		switch {
		case filtered && stream == history.Stream{Reservation: history.Elsewhere}:
		case reread != nil && !slices.Contains(reread, hash):
		case unsettled || sampling.Weight(job) > 0:
			for chunk, record := range chunksOf(job, stream.Reservation+","+project, s.tagsOf(job, sql), hash, unsettled) {
				to := page{kind: "jobs", start: int64(i+chunk) % pageCount}
				rows[to] = append(rows[to], record...)
			}
		default:
			dropped.add(job, stream, project)
		}
	}
	dropped.writeTo(rows)
	return rows.lines(), nil
}

// tagsOf returns the fields of a job's type, and of the details that a query reads.
func (s *Service) tagsOf(job *history.Job, sql string) string {
	var query, labels, user string
	if strings.Contains(sql, "normalized_literals") {
		query = s.recorded.Set.QueryOf(job)
	}
	if strings.Contains(sql, "TO_JSON_STRING(labels)") {
		pairs := []map[string]string{}
		for key, value := range s.recorded.Set.LabelsOf(job).All {
			pairs = append(pairs, map[string]string{"key": key, "value": value})
		}
		labels = string(mustJSON(pairs))
	}
	if strings.Contains(sql, "LOWER(submitter)") {
		user = strings.ToLower(s.addressOf(job))
	}
	return fmt.Sprintf(",%s,%d,%s,%d,%s,%d,%s", jobTypeOf(job), len(query), query, len(labels), labels, len(user), user)
}

func isUnsettled(job *history.Job, now int64) bool {
	if job.EndedMs == 0 {
		return lifeOf(job).End-1+4*history.Day > now
	}
	return job.EndedMs/1000+history.Hour > now
}

// chunksOf returns a record for each hour of a job.
func chunksOf(job *history.Job, names, tags string, hash int64, unsettled bool) (records [][]byte) {
	seconds := job.Timeline.Len()
	flags := bit(unsettled) + 2*bit(job.External) + 4*bit(job.TrainsModel) + 8*bit(job.Continuous) +
		32*bit(job.MaterializedView)
	for from := 0; from == 0 || from < seconds; from += history.Hour {
		chunk := job.Timeline.SlotMs[from:min(seconds, from+history.Hour)]
		record := appendNumbers([]byte(","+names), hash*bit(unsettled || seconds > history.Hour), flags)
		record = appendNumbers(append(record, tags...),
			labelOf(job), int64(job.Parent), job.CreatedMs, job.StartedMs, job.EndedMs, job.OnDemandBytes,
			job.RunStartMs, int64(job.RunClass), job.FirstSecond, int64(seconds), int64(len(chunk)))
		for offset, slotMs := range chunk {
			record = appendNumbers(record, int64(from+offset), int64(slotMs), int64(job.Timeline.RunnableAt(from+offset)))
		}
		records = append(records, record)
	}
	return records
}

type sumKey struct {
	page
	owner string
	keys  [4]int64
}

// sums follows sql/sums.sql.
type sums struct {
	cuts  []int64
	sums  map[sumKey][3]int64
	loads map[page]*[history.Hour]int64
}

func newSums(cuts []int64) *sums {
	return &sums{cuts, map[sumKey][3]int64{}, map[page]*[history.Hour]int64{}}
}

func (s *sums) cell(second int64) int64 {
	after, _ := slices.BinarySearch(s.cuts, second+1)
	return max(history.FloorTo(second, history.Day), s.cuts[after-1])
}

func (s *sums) add(job *history.Job, stream history.Stream, project string) {
	add := func(kind, owner string, keys [4]int64, sum1, sum2, sum3 int64) {
		if key := (sumKey{page{kind, stream, 0}, owner, keys}); sum1 != 0 {
			known := s.sums[key]
			s.sums[key] = [3]int64{known[0] + sum1, known[1] + sum2, known[2] + sum3}
		}
	}
	for second, span := job.FirstSecond, job.Span(); second < span.End; {
		hour := page{"load", stream, history.FloorTo(second, history.Hour)}
		if s.loads[hour] == nil {
			s.loads[hour] = new([history.Hour]int64)
		}
		load, here, used := s.loads[hour], s.cell(second), int64(0)
		for ; second < min(span.End, hour.start+history.Hour) && s.cell(second) == here; second++ {
			slotMs := int64(job.Timeline.SlotMs[second-job.FirstSecond])
			load[second-hour.start] += slotMs
			used += slotMs
		}
		add("use", project, [4]int64{here}, used, 0, used*bit(job.OnDemandBytes == history.Unknown))
	}
	created, bytes := s.cell(job.CreatedMs/1000), max(0, job.OnDemandBytes)
	cells := [4]int64{created, s.cell(job.FirstSecond), s.cell(max(job.FirstSecond, job.Span().End-1))}
	add("count", project, cells, 1, bytes, bytes*bit(job.TrainsModel))
	cells[3] = int64(history.WorkClass(job.SlotMs()))
	add("class", "", cells, 1, int64(job.Timeline.Len()), 0)
	add("duration", "", [4]int64{created, history.RoundDuration(job.EndedMs - job.CreatedMs)}, bit(job.EndedMs != 0), 0, 0)
}

func (s *sums) writeTo(rows pages) {
	for key, sum := range s.sums {
		rows[key.page] = appendNumbers(appendNumbers(append(rows[key.page], ","+key.owner...), key.keys[:]...), sum[:]...)
	}
	for hour, load := range s.loads {
		for offset, slotMs := range load {
			if slotMs != 0 {
				rows[hour] = appendNumbers(rows[hour], int64(offset), slotMs)
			}
		}
	}
}
