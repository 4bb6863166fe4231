package benchmark

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
)

// level is about 100 until night 12, and then about after.
func level(night int, after float64) float64 {
	return map[bool]float64{false: 100, true: after}[night >= 12] + float64(night*7%3-1)
}

func nights(heading string, after float64) string {
	text := "date,commit,name," + heading + "\n"
	for night := 20; night >= 1; night-- {
		text += fmt.Sprintf("2025-03-%02d,abcdef%02d,flat,%v\n", night, night, level(night, 100))
		text += fmt.Sprintf("2025-03-%02d,abcdef%02d,copy,%v\n", night, night, level(night, after))
	}
	return text
}

func TestHistoryPlacesAStepAndLinksItsCommit(t *testing.T) {
	r := runText(t, nights("time_ms", 125), "history = true\nrepo_url = 'https://example.org/o/r.git'")
	wantValues(t, r, "changes", 1, "regressed", true)
	step := row(t, r, "changes", "series", "copy", "x", "2025-03-12", "before", 100, "after", 125)
	near(t, step["ratio"], 0.8)
	wantSentence(t, r, "copy regressed at 2025-03-12 (commit abcdef12), from 100 ms to 125 ms (+25.0%)")
	if link := r.Table("changes").Rows[0][6].(report.Cell).Link; link != "https://example.org/o/r/commit/abcdef12" {
		t.Errorf("the commit links to %q", link)
	}
	wantValues(t, runText(t, nights("tokens_per_s", 125), "history = true"), "changes", 1, "regressed", false)
	wantValues(t, runText(t, nights("time_ms", 125), "history = true\nmin_change = 0.3"), "changes", 0, "regressed", false)
	wantSentence(t, runText(t, nights("result", 125), "history = true"), "assuming lower is better")
}

func TestAHistoryTooShortToJudgeCannotPassAGate(t *testing.T) {
	wantValues(t, runText(t, "date,ms\n2025-03-01,1\n2025-03-02,9\n", "history = true"), "changes", nil, "regressed", nil)
	wantError(t, "data = 'f'\nhistory = true", engine.Memory{"f": []byte(goTest)}, "history needs a column of dates")
}

func TestHistoryFollowsTheNumbersOfFiles(t *testing.T) {
	for name, log := range map[string]func(float64) string{
		"go": func(value float64) string {
			return fmt.Sprintf("BenchmarkA-2 1 %v ns/op\nBenchmarkB-2 1 5 ns/op\n", value)
		},
		"nccl": func(value float64) string { return ncclLog("reduce", 7, 1e4/value) },
		"csv":  func(value float64) string { return fmt.Sprintf("n,ms\n1,5\n2,%v\n", value) },
	} {
		files := engine.Memory{}
		for night := 1; night <= 20; night++ {
			files[fmt.Sprintf("run-%d.log", night)] = []byte(log(level(night, 125)))
		}
		t.Run(name, func(t *testing.T) {
			r := enginetest.Run(t, Engine, "data = '*.log'\nhistory = true", files)
			wantValues(t, r, "changes", 1, "regressed", true)
			row(t, r, "changes", "x", "run-12.log")
		})
	}
}

func TestHistoryOfGitHubActionBenchmark(t *testing.T) {
	var runs []string
	for night := 1; night <= 20; night++ {
		runs = append(runs, fmt.Sprintf(`{"commit": {"author": {"email": "private@example.org"}, "id": "abcdef%02d"}, "date": %d, "tool": "pytest",
			"benches": [{"name": "a", "value": %v, "unit": "iter/sec"}, {"name": "b", "value": 3, "unit": "ns/op\t 0 B/op"}]}`, night, 1740700800000+night*86400000, level(night, 80)))
	}
	r := runText(t, `window.BENCHMARK_DATA = {"repoUrl": "https://example.org/o/r", "entries": {"Suite": [`+strings.Join(runs, ",")+"]}};\n", "")
	wantValues(t, r, "changes", 1, "regressed", true)
	row(t, r, "changes", "series", "a", "x", "2025-03-12")
	if drawn := r.View([]string{"series"}).Blocks[0].Chart.Data; !bytes.Contains(drawn, []byte("https://example.org/o/r/commit/abcdef20")) {
		t.Errorf("the newest run is not drawn with its link: %s", drawn)
	}
}

func TestARealHistoryDropsNearItsEnd(t *testing.T) {
	r := runText(t, string(enginetest.Corpus(t, "data/benchmark/history-go.csv")), "history = true")
	steps := enginetest.Rows(t, r, "changes")
	if last := steps[len(steps)-1]; len(steps) > 6 || last["x"].(string) < "2023" || last["ratio"].(float64) < 1.2 {
		t.Errorf("the steps are %v", steps)
	}
	wantValues(t, r, "regressed", false)
}

func TestDatesMakeATimeAxisWithEveryRun(t *testing.T) {
	r := runText(t, nights("time_ms", 125), "where.date = { min = 2025-03-02, max = '2025-03-19' }")
	if drawn := r.View([]string{"series"}).Blocks[0].Chart.Data; samples(t, r) != 36 || !bytes.Contains(drawn, []byte(`"unit":"time"`)) || !bytes.Contains(drawn, []byte("[1742342400,")) {
		t.Errorf("%d runs are drawn as %s", samples(t, r), drawn)
	}
}
