package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

type measurement struct {
	jobs       int
	ours, peer timing
}

var versionNumber = regexp.MustCompile(`(\w+ )?v\d+(\.\d+)+`)

// heading names the machine and the programs, and starts the table.
func (b *bench) heading(ctx context.Context) string {
	version := func(program string) string {
		output, _ := exec.CommandContext(ctx, program, "-version").Output() // a broken program fails its cases
		return string(versionNumber.Find(output))
	}
	setting := []string{fmt.Sprintf("%d cores", runtime.NumCPU()), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version(), version(b.terraform)}
	if b.duckDB != "" {
		setting = append(setting, "DuckDB "+version(b.duckDB))
	}
	return "Measured with " + strings.Join(setting, ", ") + ".\n\n" +
		"| Case | Jobs | Plan (s) | CPU (s) | Peak (MiB) | DuckDB (s) | Plan ÷ DuckDB |\n|:--|--:|--:|--:|--:|--:|--:|\n"
}

func (m measurement) row(name string) string {
	cells := make([]string, 7)
	cells[0], cells[2] = name, "failed"
	if m.jobs > 0 {
		cells[1] = humanize.Comma(int64(m.jobs))
	}
	if m.ours.wall > 0 {
		cells[2], cells[3] = seconds(m.ours.wall), seconds(m.ours.cpu)
	}
	if m.ours.peakBytes > 0 {
		cells[4] = humanize.Comma(m.ours.peakBytes >> 20)
	}
	if m.peer.wall > 0 {
		cells[5], cells[6] = seconds(m.peer.wall), fmt.Sprintf("%.2f", m.ours.wall.Seconds()/m.peer.wall.Seconds())
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func seconds(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.2f", d.Seconds())
	}
	return fmt.Sprintf("%.1f", d.Seconds())
}
