package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/engine"
	"github.com/shardbook/shardbook/generator/live"
)

func TestDataIsPublishedOnlyForControls(t *testing.T) {
	p := newPage(t, sampleFiles(t))
	for _, c := range []struct {
		engine, body    string
		isLive, hasData bool
	}{
		{"topology", "", true, false},
		{"topology", "live = false", false, false},
		{"topology", "live = []", false, false},
		{"leaderboard", "data = 'board.csv'", true, true},
		{"leaderboard", "data = 'board.csv'\nlive = false", false, false},
		{"leaderboard", "data = 'board.csv'\nlive = false\nupload = true", true, false},
		{"leaderboard", "data = 'board.csv'\nfreeze = true", false, false},
		{"network", "data = 'trace.csv'", false, false},
		{"network", "data = 'trace.csv'\nupload = true", true, false},
		{"benchmark", kernels + "id = 'b'\nlive = true", true, true},
		{"benchmark", "use = 'b'\ny_scale = 'log'", true, true},
	} {
		if b := p.add(c.engine, c.body); b.Live != c.isLive || (b.setup != "") != c.isLive || (b.parts != nil) != c.hasData || (b.Columns != nil) != c.hasData {
			t.Errorf("%s %q: published %+v in %d parts", c.engine, c.body, b.Payload, len(b.parts))
		}
	}
	if columns := p.published["b"].Columns; !slices.Equal(slices.Sorted(slices.Values(columns)), []string{"kernel", "ms", "n"}) {
		t.Errorf("published the columns %v", columns)
	}
	if b := p.add("benchmark", "use = 'b'\ny = 'mb'"); b.parts != nil {
		t.Errorf("following a live directive published %v", b.Columns)
	}
}

func TestTooMuchDataIsAnErrorOnlyIfControlsWereAskedFor(t *testing.T) {
	board := func(rows, nameLength int) engine.Memory {
		var csv strings.Builder
		csv.WriteString("model,decode_tps,memory_mb\n")
		for i := range rows {
			fmt.Fprintf(&csv, "m%d%s,%d,%d\n", i, strings.Repeat("x", nameLength), i+1, i%97+1)
		}
		return engine.Memory{"board.csv": []byte(csv.String())}
	}
	const body = "data = 'board.csv'\nshow = ['headline']\n"
	long, wide := newPage(t, board(live.MaxRowsUnasked+1, 0)), newPage(t, board(live.MaxPacked/1000+1, 1000))
	for limit, p := range map[string]*page{"20,000 without live = true": long, "16.00 MiB": wide} {
		b := p.add("leaderboard", body)
		if mustHold(t, b.body, "has no controls", "the limit is "+limit); b.Live || b.parts != nil {
			t.Errorf("past %s, published %+v", limit, b.Payload)
		}
	}
	if !long.add("leaderboard", body+"live = true").Live {
		t.Error("live = true did not lift the limit on rows")
	}
	_, err := wide.try("leaderboard", body+"live = true")
	mustHold(t, fmt.Sprint(err), "the limit is 16.00 MiB", "live = false")
}

func TestTextFromDataAndKeysStaysText(t *testing.T) {
	const hostile = `</script><img src=x>"`
	quoted := `"` + strings.ReplaceAll(hostile, `"`, `""`) + `"`
	files := engine.Memory{"a.csv": []byte("model,backend,decode_tps\na," + quoted + ",1\nb,\"x, y\",2\nc,z,3\n")}
	b := newPage(t, files).add("leaderboard", "data = 'a.csv'\nabout = '"+hostile+"'")
	got := b.change(changes{"backend": fmt.Sprintf(`[%q,"x, y"]`, hostile)})
	if all := b.form + b.setup + got.Form + got.body; strings.Contains(all, "<img") || strings.Count(got.Form, " checked=") != 2 {
		t.Errorf("the figure is %s", all)
	}
	mustShow(t, got, files, "leaderboard", between(got.Directive, "```leaderboard\n", "```\n"))
}
