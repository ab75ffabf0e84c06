package fake

import (
	"fmt"
	"slices"
	"strconv"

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

// page names a row of sql/totals.sql.
type page struct {
	kind string
	history.Stream
	start int64
}

func (p page) heading() []byte {
	return appendNumbers([]byte(p.kind+","+p.Reservation), bit(p.Chosen), p.start)
}

type sumKey struct {
	page
	owner string
	keys  [4]int64
}

// preparedTotals follows sql/totals.sql.
func preparedTotals(set *history.JobSet, given parameters) (records []string) {
	cuts := given.numbers("cuts")
	cell := func(second int64) int64 {
		after, _ := slices.BinarySearch(cuts, second+1)
		return max(second/history.Day*history.Day, cuts[after-1])
	}
	sums, loads := map[sumKey][3]int64{}, map[page]*[history.Hour]int64{}
	for i := range set.Jobs {
		job := &set.Jobs[i]
		project := set.Projects[job.Project]
		stream := history.Request{Chosen: given["chosen"]}.StreamOf(set.Reservations[job.Reservation], project)
		add := func(kind, owner string, keys [4]int64, sum1, sum2, sum3 int64) {
			if key := (sumKey{page{kind, stream, 0}, owner, keys}); sum1 != 0 {
				sums[key] = [3]int64{sums[key][0] + sum1, sums[key][1] + sum2, sums[key][2] + sum3}
			}
		}
		for second, span := job.FirstSecond, job.Span(); second < span.End; {
			hour := page{"load", stream, second / history.Hour * history.Hour}
			if loads[hour] == nil {
				loads[hour] = new([history.Hour]int64)
			}
			load, here, used := loads[hour], cell(second), int64(0)
			for ; second < min(span.End, hour.start+history.Hour) && cell(second) == here; second++ {
				slotMs := int64(job.Timeline.SlotMs[second-job.FirstSecond])
				load[second-hour.start] += slotMs
				used += slotMs
			}
			add("use", project, [4]int64{here}, used, used*bit(job.External), used*bit(job.OnDemandBytes == history.Unknown))
		}
		created, bytes := cell(job.CreatedMs/1000), max(0, job.OnDemandBytes)
		cohort := [4]int64{created, cell(job.FirstSecond), cell(max(job.FirstSecond, job.Span().End-1))}
		add("jobs", project, cohort, 1, bytes, bytes*bit(job.TrainsModel))
		cohort[3] = int64(history.WorkClass(job.SlotMs()))
		add("class", "", cohort, 1, int64(job.Timeline.Len()), 0)
		add("duration", "", [4]int64{created, history.RoundDuration(job.EndedMs - job.CreatedMs)}, bit(job.EndedMs != 0), 0, 0)
		add("seen", "", [4]int64{(lifeOf(job).End - 1) / history.Hour * history.Hour, bit(job.EndedMs == 0)}, 1, 0, 0)
	}

	pages := map[page][]byte{}
	for key, sum := range sums {
		pages[key.page] = appendNumbers(appendNumbers(append(pages[key.page], ","+key.owner...), key.keys[:]...), sum[:]...)
	}
	for hour, load := range loads {
		for offset, slotMs := range load {
			if slotMs != 0 {
				pages[hour] = appendNumbers(pages[hour], int64(offset), slotMs)
			}
		}
	}
	for page, content := range pages {
		records = append(records, string(append(page.heading(), content...)))
	}
	return records
}

func (s *Service) preparedBills(day int64) (records []string) {
	for name := range s.recorded.Billed {
		if minutes := s.billedOn(day, name); len(minutes) > 0 {
			record := page{"billed", history.Stream{Reservation: name}, day * history.Day}.heading()
			for _, minute := range minutes {
				record = appendNumbers(record, minute.Start%history.Day, minute.SlotSeconds)
			}
			records = append(records, string(record))
		}
	}
	return records
}

// preparedJobs follows sql/jobs.sql.
func preparedJobs(set *history.JobSet, given parameters, wholeDay bool) (records []string) {
	request := history.Request{Reservations: given["reservations"], Chosen: given["chosen"]}
	sampling := history.Sampling{HeavyClass: int(given.numbers("heavy_class")[0]), OneIn: given.numbers("one_in")[0]}
	pages, next := make([][]byte, given.numbers("pages")[0]), 0
	for i := range set.Jobs {
		job := &set.Jobs[i]
		reservation, project := set.Reservations[job.Reservation], set.Projects[job.Project]
		if !wholeDay && (!request.Wants(request.StreamOf(reservation, project)) || sampling.Weight(job) == 0) {
			continue
		}
		link := int64(i+1) * bit(job.Timeline.Len() > history.Hour)
		for from := 0; from == 0 || from < job.Timeline.Len(); from += history.Hour {
			chunk := job.Timeline.SlotMs[from:min(job.Timeline.Len(), from+history.Hour)]
			next = (next + 1) % len(pages)
			record := appendNumbers(fmt.Appendf(pages[next], ",%s,%s", reservation, project),
				link, job.CreatedMs, job.StartedMs, job.EndedMs, job.OnDemandBytes, bit(job.External), bit(job.TrainsModel),
				job.FirstSecond, int64(job.Timeline.Len()), int64(len(chunk)))
			for offset, slotMs := range chunk {
				record = appendNumbers(record, int64(from+offset), int64(slotMs), int64(job.Timeline.RunnableAt(from+offset)))
			}
			pages[next] = record
		}
	}
	for _, page := range pages {
		if len(page) > 0 {
			records = append(records, string(page[1:]))
		}
	}
	return records
}
