package main

import (
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestSummaryGivesRatiosOfMedians(t *testing.T) {
	var samples []sample
	add := func(tool, size string, costs ...cost) {
		for _, c := range costs {
			samples = append(samples, sample{contender{work: "build", tool: tool}, c, size, size == "large"})
		}
	}
	add("shardbook", "small", cost{1, 10}, cost{90, 30}, cost{2, 20})
	add(hugo, "small", cost{6, 50}, cost{10, 150})
	add("shardbook", "large", cost{18, 60})
	var printed strings.Builder
	printSummary(&printed, benchCase{peer: hugo}, samples)
	got := regexp.MustCompile(` +`).ReplaceAllString(printed.String(), " ")
	want := "small build shardbook 2.000 20 - 0.25 0.20 - -\nsmall build Hugo 8.000 100 - - - - -\nlarge build shardbook 18.000 60 - - - 9.0 3.0\n"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got\n%swant it to end with\n%s", got, want)
	}
}

func TestEveryCaseRunsWithoutPeers(t *testing.T) {
	manual := t.TempDir()
	program, err := buildShardbook(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	page := filepath.Join(manual, pageFile)
	if err := os.WriteFile(page, []byte("before\n<!-- conditions -->\n<!-- end -->\nafter\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "") // and so without npm
	var printed strings.Builder
	o := options{cases: strings.Join(caseNames(), ","), repeats: 1, scale: 0.001, shardbook: program, hugo: "hugo", manual: manual}
	if err := run(t.Context(), o, &printed, io.Discard); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"shardbook with directives", "shardbook with a new title", "10,000 transfers", "Hugo was not found", "pandas was not found"} {
		if !strings.Contains(printed.String(), want) {
			t.Errorf("the results lack %q:\n%s", want, &printed)
		}
	}

	o.cases, o.repeats = "leaderboard", 2
	if err := run(t.Context(), o, io.Discard, io.Discard); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]int{"leaderboard": 5, "stream": 5, "wiki": 0} {
		text, _ := os.ReadFile(filepath.Join(manual, "data", "performance", name+".csv"))
		if rows, err := csv.NewReader(strings.NewReader(string(text))).ReadAll(); err != nil || len(rows) != want {
			t.Errorf("%s has %d rows (%v), want %d", name, len(rows), err, want)
		}
	}
	text, _ := os.ReadFile(page)
	if !regexp.MustCompile(`(?s)^before\n.*\| Repeats \| 1; 2 \|.*<!-- end -->\nafter\n$`).Match(text) {
		t.Errorf("the page does not give the conditions of both runs:\n%s", text)
	}
}
