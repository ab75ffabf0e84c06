package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// bench runs the cases. Histories are made in child processes, because a
// child's peak memory is never reported as less than its parent's.
type bench struct {
	options
	self   string
	duckDB string // empty if it is not to be timed
	peers  map[string]timing

	served      benchCase // the one that the fake service was started for
	serviceAt   input
	stopService func()
}

func newBench(ctx context.Context, o options) (*bench, error) {
	b := &bench{options: o, peers: map[string]timing{}, stopService: func() {}}
	var err error
	if b.self, err = os.Executable(); err != nil {
		return nil, err
	}
	if b.terraform, err = exec.LookPath(o.terraform); err != nil {
		return nil, err
	}
	if path, err := exec.LookPath("duckdb"); err == nil && o.peer {
		b.duckDB = path
	}
	build := exec.CommandContext(ctx, "go", "build", "-o", o.folder+"/provider/", ".")
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the provider, which must be in the current folder: %w\n%s", err, output)
	}
	override := fmt.Sprintf("provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", providerSource, filepath.Join(o.folder, "provider"))
	return b, os.WriteFile(b.terraformSettings(), []byte(override), 0o600)
}

func (b *bench) terraformSettings() string { return filepath.Join(b.folder, "terraformrc") }

func (b *bench) close() { b.stopService() }

func (b *bench) child(ctx context.Context, flag string, c benchCase) *exec.Cmd {
	log.Printf("(generating %s for %s)", c.history.name, c.name)
	child := exec.CommandContext(ctx, b.self, "-folder", b.folder, flag, c.name)
	child.Stderr = os.Stderr
	return child
}

func (b *bench) input(ctx context.Context, c benchCase) (input, error) {
	switch c.from {
	case noProvider:
		return input{}, nil
	case fromSample:
		return input{Arguments: "sample = true\n"}, nil
	case fromService, fromServiceByREST:
		return b.service(ctx, c)
	}
	if in, err := c.exported(b.folder); !errors.Is(err, fs.ErrNotExist) {
		return in, err
	}
	if err := b.child(ctx, "-write", c).Run(); err != nil {
		return input{}, err
	}
	return c.exported(b.folder)
}

// service keeps one fake service running for as long as cases read the same history.
func (b *bench) service(ctx context.Context, c benchCase) (input, error) {
	if b.served.history.name == c.history.name && b.served.from == c.from {
		return b.serviceAt, nil
	}
	b.stopService()
	b.served, b.stopService = benchCase{}, func() {}
	child := b.child(ctx, "-serve", c)
	stdin, inErr := child.StdinPipe()
	stdout, outErr := child.StdoutPipe()
	if err := errors.Join(inErr, outErr, child.Start()); err != nil {
		return input{}, err
	}
	b.stopService = func() { _, _ = stdin.Close(), child.Wait() } // it has said what went wrong
	if err := json.NewDecoder(stdout).Decode(&b.serviceAt); err != nil {
		return input{}, fmt.Errorf("starting the fake service: %w", err)
	}
	b.served = c
	return b.serviceAt, nil
}

func (b *bench) measure(ctx context.Context, c benchCase) (m measurement, err error) {
	in, err := b.input(ctx, c)
	if err != nil {
		return m, err
	}
	m.jobs = in.Jobs
	folder := filepath.Join(b.folder, "plans", strings.ReplaceAll(c.name, "/", "-"))
	cache := filepath.Join(folder, "cache")
	if err := errors.Join(os.RemoveAll(folder), os.MkdirAll(folder, 0o700)); err != nil {
		return m, err
	}
	defer os.RemoveAll(cache)

	edits := 0
	plan := func() (timing, error) {
		if c.cache == emptyCache {
			if err := os.RemoveAll(cache); err != nil {
				return timing{}, err
			}
		}
		if c.cache == otherQueries {
			edits++
		}
		return b.plan(ctx, folder, c.configuration(in, cache, edits))
	}
	// An untimed plan fills the cache, and has the fake service prepare its pages.
	if c.cache != emptyCache || c.isLive() {
		if _, err := plan(); err != nil {
			return m, err
		}
	}
	if err := c.preload(b.folder); err != nil {
		return m, err
	}
	if m.ours, err = repeated(b.runs, plan); err != nil || !c.peer || b.duckDB == "" {
		return m, err
	}
	if _, timed := b.peers[c.inputName()]; !timed {
		peer, err := repeated(b.runs, func() (timing, error) { return b.timeDuckDB(ctx, c) })
		if err != nil {
			return m, fmt.Errorf("DuckDB: %w", err)
		}
		b.peers[c.inputName()] = peer
	}
	m.peer = b.peers[c.inputName()]
	return m, nil
}
