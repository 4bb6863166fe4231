// Package browser lets tests open pages in Chromium and use them as a reader would.
//
// A test binary shares one browser, and calls Main from its TestMain to close it. Every page fails
// its test if it logs an error or asks anything of another origin. Without Chromium on PATH the
// tests are skipped, unless SHARDBOOK_REQUIRE_BROWSER is set.
package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
)

const requireVariable = "SHARDBOOK_REQUIRE_BROWSER"

var programs = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"}

var (
	findProgram = sync.OnceValue(func() string {
		for _, name := range programs {
			if path, err := exec.LookPath(name); err == nil {
				return path
			}
		}
		return ""
	})
	start = sync.OnceValues(launch)
	stop  = func() {}
)

// Main runs the tests, and then closes the browser if any of them opened it.
func Main(m *testing.M) {
	if findProgram() == "" {
		fmt.Fprintln(os.Stderr, "BROWSER TESTS CANNOT RUN: there is no chromium on PATH")
	}
	m.Run()
	stop()
}

// Require skips a test that needs Chromium where there is none. Call it before costly set-up.
func Require(t testing.TB) {
	t.Helper()
	if findProgram() == "" {
		Missing(t, "there is no chromium on PATH")
	}
}

// Missing ends a test for lack of a tool: as skipped, or as failed where browser tests are required.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv(requireVariable) != "" {
		t.Fatalf("%s, and %s is set", reason, requireVariable)
	}
	t.Skip(reason)
}

func launch() (context.Context, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findProgram()),
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		// Each test has its own window, for which Chromium would start a spare process, and load its address bar as further web pages.
		chromedp.Flag("disable-features", "Translate,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton"),
		// A page that asks another origin fails its test, and the request goes nowhere.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		// Chromium refuses to run its sandbox as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	browser, cancel := chromedp.NewContext(allocator)
	stop = func() {
		cancel()
		release()
	}
	return browser, chromedp.Do(browser)
}
