package live_test

import (
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/live"
)

func TestTheRestFollowsTheBlocksInView(t *testing.T) {
	files := sampleFiles(t)
	b := newPage(t, files).add("schedule", "live = true")
	part := b.ask(live.Request{Changes: changes{"devices": "2"}, Only: []string{"gantt"}}, nil)
	if mustHold(t, part.body, "sb-headline", `data-name="gantt"`); strings.Count(part.body, "data-key") != strings.Count(part.body, `data-name="gantt"`) {
		t.Errorf("other blocks came too: %s", part.body)
	}
	mustShow(t, b.change(changes{"devices": "2"}), files, "schedule", "live = true\ndevices = 2")

	if none := b.ask(live.Request{Changes: changes{"forward": "5"}, Only: []string{}}, nil); strings.Contains(none.body, "sb-block") {
		t.Errorf("blocks came though none is in view: %s", none.body)
	}
	mustShow(t, b.change(changes{"forward": "6"}), files, "schedule", "live = true\nforward = 6")
}
