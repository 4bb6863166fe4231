package benchmark

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/analyses/internal/enginetest"
	"github.com/shardbook/shardbook/analyses/report"
	"github.com/shardbook/shardbook/analyses/units"
)

// runText runs the engine on one file.
func runText(t *testing.T, content, keys string) *report.Report {
	t.Helper()
	return enginetest.Run(t, Engine, "data = 'f'\n"+keys, engine.Memory{"f": []byte(content)})
}

func near(t *testing.T, got any, want float64) {
	t.Helper()
	if number, ok := units.Number(got); !ok || math.Abs(number-want) > 1e-9*math.Abs(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// wantValues takes names and values in turn.
func wantValues(t *testing.T, r *report.Report, pairs ...any) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		got, found := r.Value(pairs[i].(string))
		if want, isNumber := units.Number(pairs[i+1]); isNumber {
			near(t, got.Value, want)
		} else if !found || got.Value != pairs[i+1] {
			t.Errorf("%s = %v, want %v", pairs[i], got.Value, pairs[i+1])
		}
	}
}

// row finds the first row of a table with the given columns and cells, in turn.
func row(t *testing.T, r *report.Report, table string, pairs ...any) map[string]any {
	t.Helper()
	plain := func(cell any) any {
		if number, ok := units.Number(cell); ok {
			return number
		}
		return cell
	}
	for _, cells := range enginetest.Rows(t, r, table) {
		matches := true
		for i := 0; i < len(pairs); i += 2 {
			matches = matches && plain(cells[pairs[i].(string)]) == plain(pairs[i+1])
		}
		if matches {
			return cells
		}
	}
	t.Fatalf("%s has no row with %v", table, pairs)
	return nil
}

func samples(t *testing.T, r *report.Report) (total int) {
	for _, cells := range enginetest.Rows(t, r, "series") {
		total += cells["n"].(int)
	}
	return total
}

// wantSeries compares the table series, written as "group:series@x=value …".
func wantSeries(t *testing.T, r *report.Report, want string) {
	t.Helper()
	var points []string
	for _, cells := range enginetest.Rows(t, r, "series") {
		point := fmt.Sprintf("%v:%v@%v=%v", cells["group"], cells["series"], cells["x"], cells["value"])
		points = append(points, strings.TrimPrefix(point, "<nil>:"))
	}
	if got := strings.Join(points, " "); got != want {
		t.Errorf("series\n got %s\nwant %s", got, want)
	}
}

// wantNotices checks that there is just one notice for each fragment, in order.
func wantNotices(t *testing.T, r *report.Report, fragments ...string) {
	t.Helper()
	matches := len(r.Notices) == len(fragments)
	for i := 0; matches && i < len(fragments); i++ {
		matches = strings.Contains(r.Notices[i].Text, fragments[i])
	}
	if !matches {
		t.Errorf("notices are %v, want %q", r.Notices, fragments)
	}
}

func wantError(t *testing.T, body string, files engine.Memory, want string) {
	t.Helper()
	if _, err := enginetest.Try(Engine, body, files); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\n got %v\nwant %s", body, err, want)
	}
}
