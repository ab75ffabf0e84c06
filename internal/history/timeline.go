package history

// Second is one row of a job's timeline.
type Second struct {
	SlotMs   uint32
	Runnable uint32 // work units that could have run, given more slots
}

// Timeline is a job's consecutive seconds, by column.
type Timeline struct {
	SlotMs   []uint32
	Runnable []uint32 // most seconds have none, so it stops after the last that has
}

// TimelineOf returns the timeline of some seconds.
func TimelineOf(seconds ...Second) (t Timeline) {
	for i, second := range seconds {
		t.SlotMs = append(t.SlotMs, second.SlotMs)
		t.SetRunnable(i, second.Runnable)
	}
	return t
}

// Len returns the number of seconds.
func (t *Timeline) Len() int { return len(t.SlotMs) }

// At returns a second, counted from zero.
func (t *Timeline) At(i int) Second { return Second{t.SlotMs[i], t.RunnableAt(i)} }

// RunnableAt returns a second's runnable units.
func (t *Timeline) RunnableAt(i int) uint32 {
	if i < len(t.Runnable) {
		return t.Runnable[i]
	}
	return 0
}

// SetRunnable sets a second's runnable units.
func (t *Timeline) SetRunnable(i int, units uint32) {
	if i < len(t.Runnable) {
		t.Runnable[i] = units
	} else if units > 0 {
		t.Runnable = append(append(t.Runnable, make([]uint32, i-len(t.Runnable))...), units)
	}
}

// trim drops empty seconds from both ends, and returns how many it dropped from the start.
func (t *Timeline) trim() (lead int) {
	runnables, end := len(t.Runnable), len(t.SlotMs)
	for runnables > 0 && t.Runnable[runnables-1] == 0 {
		runnables--
	}
	for end > runnables && t.SlotMs[end-1] == 0 {
		end--
	}
	for lead < end && t.At(lead) == (Second{}) {
		lead++
	}
	t.SlotMs = t.SlotMs[lead:end]
	if end == 0 {
		t.SlotMs = nil
	}
	t.Runnable = t.Runnable[min(lead, runnables):runnables]
	if runnables == 0 {
		t.Runnable = nil
	}
	return lead
}
