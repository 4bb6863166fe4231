package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

const pageFile = "performance.md"

// conditionsBlock is the part of the page that record writes, since directives cite no text.
var conditionsBlock = regexp.MustCompile(`(?s)<!-- conditions -->.*?<!-- end -->`)

// conditions say how a case was measured.
type conditions struct {
	Date      string `json:"date"`
	Machine   string `json:"machine"`
	Shardbook string `json:"shardbook"`
	Peer      string `json:"peer,omitempty"`
	Repeats   int    `json:"repeats"`
}

func (b *bench) conditions(peer program) conditions {
	return conditions{time.Now().UTC().Format(time.DateOnly), b.machine, b.shardbook.version, peer.version, b.repeats}
}

func describeMachine() string {
	processor := systemFact("/proc/cpuinfo", "model name", "machdep.cpu.brand_string")
	text := fmt.Sprintf("%s, %d cores", cmp.Or(processor, runtime.GOARCH), runtime.NumCPU())
	digits, inKiB := strings.CutSuffix(systemFact("/proc/meminfo", "MemTotal", "hw.memsize"), " kB")
	if memory, err := strconv.ParseFloat(digits, 64); err == nil {
		if inKiB {
			memory *= 1024
		}
		text += fmt.Sprintf(", %.0f GiB", memory/(1<<30))
	}
	return text + ", " + runtime.GOOS
}

// systemFact reads a line of a file on Linux and asks sysctl on macOS. Elsewhere it gives "".
func systemFact(file, key, sysctl string) string {
	if runtime.GOOS == "darwin" {
		value, _ := exec.Command("sysctl", "-n", sysctl).Output()
		return strings.TrimSpace(string(value))
	}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// record replaces one case's measurements in the manual, and leaves the others.
func record(manual, name string, samples []sample, now conditions) error {
	dir := filepath.Join(manual, "data", "performance")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	if err := writeSamples(filepath.Join(dir, name+".csv"), samples); err != nil {
		return err
	}
	all, err := mergeConditions(filepath.Join(dir, "conditions.json"), name, now)
	if err != nil {
		return err
	}
	page, err := os.ReadFile(filepath.Join(manual, pageFile))
	if err != nil {
		return err
	}
	block := "<!-- conditions -->\n\n" + describeConditions(all) + "\n<!-- end -->"
	return os.WriteFile(filepath.Join(manual, pageFile), conditionsBlock.ReplaceAllLiteral(page, []byte(block)), 0o644)
}

func writeSamples(path string, samples []sample) error {
	optional := func(value float64) string {
		if value == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f", value)
	}
	rows := [][]string{{"work", "tool", "task", "size", "scale", "seconds", "peak_mb", "input_mb"}}
	for _, s := range samples {
		task := s.work
		if variant, ours := strings.CutPrefix(s.tool, "shardbook"); ours {
			task += variant // such as "transfers on CSV"
		}
		scale := "base size"
		if s.tenfold {
			scale = "tenfold size"
		}
		rows = append(rows, []string{s.work, s.tool, task, s.size, scale, fmt.Sprintf("%.4f", s.seconds), optional(s.peakMB), optional(s.inputMB)})
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}

func mergeConditions(path, name string, now conditions) (map[string]conditions, error) {
	all := map[string]conditions{}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	all[name] = now
	if text, err = json.MarshalIndent(all, "", "  "); err != nil {
		return nil, err
	}
	return all, os.WriteFile(path, append(text, '\n'), 0o644)
}

// describeConditions gives a Markdown table with each distinct value once.
func describeConditions(all map[string]conditions) string {
	headings := []string{"Machine", "Build", "Peers", "Repeats", "Date"}
	values := make([][]string, len(headings))
	for _, name := range caseNames() {
		c, recorded := all[name]
		for i, value := range []string{c.Machine, c.Shardbook, c.Peer, strconv.Itoa(c.Repeats), c.Date} {
			if recorded && value != "" && !slices.Contains(values[i], value) {
				values[i] = append(values[i], value)
			}
		}
	}
	table := "| Condition | Value |\n|---|---|\n"
	for i, heading := range headings {
		table += fmt.Sprintf("| %s | %s |\n", heading, strings.Join(values[i], "; "))
	}
	return table
}
