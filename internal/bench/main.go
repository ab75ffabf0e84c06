// Command bench times the provider through terraform plan, on synthetic
// histories, and prints a Markdown table. Run it in the module's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

type options struct {
	pattern, terraform, folder string
	runs                       int
	timeout                    time.Duration
	slow, list, peer           bool
	write, serve               string
}

func main() {
	var o options
	flag.StringVar(&o.pattern, "run", "", "time only the cases whose names match this regular `expression`")
	flag.BoolVar(&o.list, "list", false, "print the cases' names, and time nothing")
	flag.BoolVar(&o.slow, "slow", false, "add ten and a hundred million jobs")
	flag.BoolVar(&o.peer, "duckdb", true, "time DuckDB on the same files, if it is on PATH")
	flag.IntVar(&o.runs, "runs", 5, "the most runs of a case; one that has taken "+patience.String()+" in all is not run again")
	flag.DurationVar(&o.timeout, "timeout", 10*time.Minute, "the longest that one plan may take")
	flag.StringVar(&o.terraform, "terraform", "terraform", "the Terraform or OpenTofu `program`")
	flag.StringVar(&o.folder, "folder", filepath.Join(os.TempDir(), "slotestimate-bench"), "where inputs are kept between runs")
	flag.StringVar(&o.write, "write", "", "internal: export the input of this `case`")
	flag.StringVar(&o.serve, "serve", "", "internal: serve the history of this `case` until standard input closes")
	flag.Parse()
	log.SetFlags(0)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, o options) error {
	pattern, err := regexp.Compile(o.pattern)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	if o.folder, err = filepath.Abs(o.folder); err != nil {
		return err
	}
	for _, c := range cases() {
		switch c.name {
		case o.write:
			return c.export(o.folder)
		case o.serve:
			return c.serve()
		}
	}
	chosen := slices.DeleteFunc(cases(), func(c benchCase) bool { return !pattern.MatchString(c.name) || c.history.slow && !o.slow })
	if len(chosen) == 0 {
		return errors.New("no case matches -run; -list prints their names, and some need -slow")
	}
	if o.list {
		for _, c := range chosen {
			fmt.Println(c.name)
		}
		return nil
	}

	b, err := newBench(ctx, o)
	if err != nil {
		return err
	}
	defer b.close()
	fmt.Print(b.heading(ctx))
	var failures []error
	for _, c := range chosen {
		measured, err := b.measure(ctx, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
		}
		fmt.Print(measured.row(c.name))
	}
	return errors.Join(failures...)
}
