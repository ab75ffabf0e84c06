package history

import (
	"slices"
	"testing"
)

func TestOnlyWholeMinutesAreInAWindow(t *testing.T) {
	var minutes []BilledMinute
	for start := int64(0); start < 10*Minute; start += Minute {
		minutes = append(minutes, BilledMinute{Start: start})
	}
	before := slices.Clone(minutes)
	window := NewWindow(Period{30, 9*Minute - 1}, Period{3 * Minute, 4*Minute + 1}, Period{4*Minute + 30, 6 * Minute})
	want := []BilledMinute{minutes[1], minutes[2], minutes[6], minutes[7]}
	if got := MinutesIn(window, minutes); !slices.Equal(got, want) {
		t.Errorf("the minutes are %v, want %v", got, want)
	}
	if !slices.Equal(minutes, before) {
		t.Errorf("the original minutes became %v", minutes)
	}
}

func TestTheDailyLoadOfManyJobsSumsEveryShare(t *testing.T) {
	const days, jobsPerDay = 3, leastShare
	r := &Recorded{Set: JobSet{Projects: []string{"p"}, Reservations: []string{"r", "other"}}}
	for i := range int64(days * jobsPerDay) {
		createdMs := i * Day * 1000 / jobsPerDay
		r.Set.Jobs = append(r.Set.Jobs, &Job{
			CreatedMs: createdMs, FirstSecond: createdMs / 1000, Reservation: uint32(i % 2),
			Timeline: TimelineOf(Second{SlotMs: uint32(2 + 2*(i/jobsPerDay))}),
		})
	}
	got, err := r.DailyLoad(t.Context(), Request{Window: NewWindow(Period{0, days * Day}), Reservations: []string{"r"}})
	want := []DayLoad{{0, jobsPerDay}, {Day, 2 * jobsPerDay}, {2 * Day, 3 * jobsPerDay}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the days are %v (%v), want %v", got, err, want)
	}
}
