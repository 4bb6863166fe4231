package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlySlowWorkShowsAndItsLineIsWiped(t *testing.T) {
	shown := func(work time.Duration) string {
		var terminal strings.Builder
		synctest.Test(t, func(*testing.T) {
			meter := New(&terminal)
			stop := meter.Start()
			meter.Phase("writing files", 3)
			meter.Step()
			time.Sleep(work)
			stop()
		})
		return terminal.String()
	}
	if got := shown(900 * time.Millisecond); got != "" {
		t.Errorf("quick work showed %q", got)
	}
	if got := shown(1050 * time.Millisecond); got != wipeLine+"writing files 1/3, 1.0 s"+wipeLine {
		t.Errorf("slow work showed %q", got)
	}
}
