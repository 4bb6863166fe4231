package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/live"
)

func TestBackwardMovesTheHalvesThatNobodySet(t *testing.T) {
	const both = "strategies = ['1f1b', 'zb1p']\n"
	for _, c := range []struct {
		written string
		changes changes
		same    string
	}{
		{"", changes{"backward": "5"}, "backward = 5\nbackward_d = 2.5\nbackward_w = 2.5"},
		{"backward_d = 1.2", changes{"backward": "5"}, "backward = 5\nbackward_d = 1.2\nbackward_w = 3.8"},
		{"", changes{"backward": "5", "backward_w": "1"}, "backward = 5\nbackward_d = 4"},
		{"backward = 3", changes{"forward": "2"}, "backward = 3\nforward = 2"},
		{"backward_d = 3", changes{"backward": "2.5"}, "backward = 2.5\nbackward_d = 3"},
	} {
		mustShow(t, newPage(t, nil).add("schedule", both+c.written).change(c.changes), nil, "schedule", both+c.same)
	}
	mustHold(t, between(newPage(t, nil).add("schedule", both+"backward = 3").body, "sb-summary", "</p>"), "uneven", "3 ms in 1f1b, but 2 ms in zb1p")
}

func TestAValueThatASweepLosesIsAGap(t *testing.T) {
	p := newPage(t, nil)
	race := p.add("schedule", "id = 'r'\nstrategies = ['1f1b', 'zbv']")
	follower := p.add("schedule", "use = 'r'\nsweep = { forward = [1, 2] }\nsweep_values = ['zbv.total_time', '1f1b.total_time']")
	got := follower.ask(live.Request{Outcomes: map[string]string{"r": race.change(changes{"strategies": "1f1b"}).Outcome}}, nil)
	mustHold(t, got.body, "leaves out zbv.total_time", "1f1b total time")

	const odd = "strategies = 'dualpipe'\nsweep = { microbatches = [8, 16] }\nshow = ['sweep']\n"
	mustHold(t, p.add("schedule", odd).change(changes{"devices": "2", "strategies": "zbv"}).body, "zbv")
	_, err := p.try("schedule", odd+"sweep_values = ['zbv.total_time']")
	mustHold(t, fmt.Sprint(err), "no point of the sweep has")
}

func TestASearchHoldsWhatIsSweptOrBlamed(t *testing.T) {
	const small = "nodes = 1\nglobal_batch = 8\nsearch = true\n"
	p := newPage(t, nil)
	swept := p.add("plan", small+"sweep = { zero = [0, 3] }\nsweep_values = ['zero']\nshow = ['sweep']")
	mustHold(t, swept.body, `[0,0]`, `[3,3]`)
	got := p.add("plan", small+"hold = ['tp']").change(changes{"tp": "3"})
	mustHold(t, between(got.Form, `name="tp"`, ">"), `aria-invalid="true"`)
}

func TestASweepOfTooMuchWorkIsRefusedEarly(t *testing.T) {
	values := strings.Join(slices.Repeat([]string{"1"}, 1000), ", ")
	_, err := newPage(t, nil).try("schedule", "strategies = '1f1b'\nmicrobatches = 100000\nsweep = { forward = ["+values+"] }")
	mustHold(t, fmt.Sprint(err), "1,000 points of this sweep are too much work", "the limit is 60 s")
	newPage(t, nil).add("schedule", "strategies = '1f1b'\nsweep = { microbatches = [100000, "+values+"] }\nshow = ['headline']")
}

func TestExpectationsAreCheckedAgain(t *testing.T) {
	b := newPage(t, nil).add("schedule", "strategies = ['1f1b', 'zb1p']\nexpect = { best = 'zb1p', best_time = { max = 60 }, zb1p.bubble_rate = { max = 0.5 } }")
	want := []string{
		"The author assumed that best is zb1p, but it is now 1f1b.",
		"The author assumed that zb1p.bubble_rate is at most 0.5, but it is now missing.",
	}
	if got := b.change(changes{"strategies": "1f1b"}).Broken; !slices.Equal(got, want) || b.change(changes{"devices": "2"}).Broken != nil {
		t.Errorf("broken: %q", got)
	}
}

func TestAFileGetsAControlForWhatItsErrorSaysToSet(t *testing.T) {
	p := newPage(t, nil)
	const commas = "n;time_ms\n1;1,250\n2;2,500\n"
	b := p.add("benchmark", "upload = true\nlive = false")
	if got := b.upload(nil, "a.csv", commas); !got.Invalid || !strings.Contains(got.Form, `name="decimal"`) {
		t.Errorf("no control for decimal: %+v", got)
	}
	got := b.upload(changes{"decimal": "comma", "y_scale": "log"}, "a.csv", commas)
	if mustHold(t, got.Form, `name="decimal"`); got.body == "" || len(got.Changes) != 1 {
		t.Errorf("with decimal set: %+v", got)
	}

	const unusual = "which,quick\na,1\nb,2\n"
	board := p.add("leaderboard", "upload = true")
	mustHold(t, board.upload(nil, "a.csv", unusual).Form, `name="rename"`)
	mustHold(t, board.upload(changes{"rename": `model = "which", decode_tps = "quick"`}, "a.csv", unusual).Outcome, `"best_decode_tps","value":2`)
}

func TestAFigureThatCannotFollowKeepsItsKeysPrivate(t *testing.T) {
	p := newPage(t, sampleFiles(t))
	p.add("benchmark", kernels+"id = 'b'\nlive = true")
	b := p.add("benchmark", "use = 'b'\ndata = 'kernels.csv'\ny = 'mb'\nwhere = { host = 'node-7' }")
	if mustHold(t, b.setup, `"follows":["b"]`, `"waits":true`); strings.Contains(b.setup, "node-7") || b.parts != nil {
		t.Errorf("published %s", b.setup)
	}
}
