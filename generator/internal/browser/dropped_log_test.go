package browser_test

import (
	"strings"
	"testing"

	"github.com/shardbook/shardbook/generator/internal/browser"
)

func TestADroppedLogIsAnalysedAndTheReaderNamesItsLoss(t *testing.T) {
	site := buildLive(t, fence("training", "id = 'r'\nupload = true"))
	page := browser.Open(t, site.OnDisk()+livePage)
	drop(page, "odd.csv", "step,objective,step_time_s\n1,4,2\n2,3.5,2\n")
	want(t, browser.Eval[[]string](page, `$$("form [name]").map(e => e.name)`), "loss")
	page.Fill(field("r", "loss"), "objective")
	waitForTexts(page, ".sb-error")
	page.WaitForChart(".sb-chart")
	if summary := page.Texts(".sb-summary")[0]; !strings.HasPrefix(summary, "2 s a step") {
		t.Errorf("the summary is %q", summary)
	}
}
