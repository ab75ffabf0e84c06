package main

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/slotestimate/terraform-provider-slotestimate/internal/synthetic"
)

// Cases that shared a name would run each other's inputs, and recipes that did would delete each other's.
func TestNamesAreUnique(t *testing.T) {
	var names []string
	folders := map[string]string{}
	for _, c := range cases() {
		if slices.Contains(names, c.name) {
			t.Errorf("two cases are called %s", c.name)
		}
		if folder, seen := folders[c.inputName()]; seen && folder != c.inputFolder("") {
			t.Errorf("two recipes are called %s", c.history.name)
		}
		names, folders[c.inputName()] = append(names, c.name), c.inputFolder("")
	}
}

func TestInputsAreKeptUntilTheirRecipeChanges(t *testing.T) {
	root := t.TempDir()
	c := benchCase{history: single("tiny", 1, 50, 4, 0, 400), files: synthetic.Export{Format: synthetic.CSV}}
	changed := c
	changed.history = single("tiny", 1, 50, 4, 0, 450)
	if err := c.export(root); err != nil {
		t.Fatal(err)
	}
	if in, err := c.exported(root); err != nil || in.Jobs < 25 || in.Jobs > 100 {
		t.Errorf("got %d jobs and %v, want about 50", in.Jobs, err)
	}
	if _, err := changed.exported(root); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a changed recipe got old files: %v", err)
	}
	if err := changed.export(root); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(c.inputFolder(root)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the old files are still there: %v", err)
	}
}

func TestRowHoldsTheMedianRunAndTheHighestPeak(t *testing.T) {
	runs := []timing{{3 * time.Second, 5 * time.Second, 90 << 20}, {time.Second, time.Second, 70 << 20}, {2 * time.Second, 3 * time.Second, 80 << 20}}
	// A fourth run would be past patience.
	ours, err := repeated(5, func() (next timing, _ error) {
		next, runs = runs[0], runs[1:]
		return next, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	got := measurement{1000, ours, timing{wall: 8 * time.Second}}.row("case")
	if want := "| case | 1,000 | 2.0 | 3.0 | 90 | 8.0 | 0.25 |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := (measurement{}).row("case"), "| case |  | failed |  |  |  |  |\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
