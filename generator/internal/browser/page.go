package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const (
	// patience bounds each step. It is long because it only tells a hang from a busy machine.
	patience     = 60 * time.Second
	pollInterval = 20 * time.Millisecond
)

// A Page is a tab with storage of its own. Its methods end the test when they fail.
type Page struct {
	t   testing.TB
	ctx context.Context

	mutex    sync.Mutex
	origin   string
	requests []string
	problems []string
}

// Open shows an address in a new tab, at desktop size and in light.
func Open(t testing.TB, address string) *Page {
	t.Helper()
	page := NewPage(t)
	page.Visit(address)
	return page
}

// NewPage opens an empty tab, to be set up before its first Visit.
func NewPage(t testing.TB) *Page {
	t.Helper()
	Require(t)
	browser, err := start()
	if err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	page := &Page{t: t}
	ctx, cancel := chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithListener(page.record))
	page.ctx = ctx
	t.Cleanup(func() {
		for _, problem := range page.TakeProblems() {
			t.Errorf("in the browser: %s", problem)
		}
		cancel()
	})
	// The tab lives as long as the context of its first step, so that one has no timeout.
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	page.Resize(1440, 900)
	page.SetScheme("light")
	return page
}

// Visit goes to an address and waits for its load event.
func (p *Page) Visit(address string) {
	p.t.Helper()
	p.mutex.Lock()
	p.origin = originOf(address)
	p.mutex.Unlock()
	run(p, "visiting "+address, chromedp.Navigate(address))
}

func originOf(address string) string {
	parsed, err := url.Parse(strings.TrimPrefix(address, "blob:"))
	if err != nil || parsed.Scheme == "" || parsed.Scheme == "data" || parsed.Scheme == "about" {
		return ""
	}
	return parsed.Scheme + "://" + parsed.Host
}

func (p *Page) record(event any) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		p.requests = append(p.requests, event.Request.URL)
		if origin := originOf(event.Request.URL); origin != "" && origin != p.origin {
			p.problems = append(p.problems, "a request to another origin: "+event.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		p.problems = append(p.problems, event.ExceptionDetails.Text+" "+describe(event.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" {
			p.problems = append(p.problems, "console.error: "+describe(event.Args...))
		}
	case *log.EventEntryAdded:
		if event.Entry.Level == "error" {
			p.problems = append(p.problems, event.Entry.Text+" "+event.Entry.URL)
		}
	}
}

func describe(objects ...*runtime.RemoteObject) string {
	var words []string
	for _, object := range objects {
		if object != nil {
			words = append(words, object.Description+string(object.Value))
		}
	}
	return strings.Join(words, " ")
}

// TakeProblems returns the errors and foreign requests so far, which then no longer fail the test.
func (p *Page) TakeProblems() []string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	problems := p.problems
	p.problems = nil
	return problems
}

// Requested tells whether the page has asked for a URL that holds the fragment.
func (p *Page) Requested(fragment string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.ContainsFunc(p.requests, func(request string) bool {
		return !strings.HasPrefix(request, "data:") && strings.Contains(request, fragment)
	})
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return result
}

func call[P, R any](p *Page, command cdp.Command[P, R], params P) {
	p.t.Helper()
	run(p, command.Method, func(ctx context.Context, target *chromedp.Target) (R, error) {
		return cdp.Call(ctx, target, command, params)
	})
}

// script makes each %s of a format a JavaScript literal, and lets it use $(selector) and $$(selector).
func script(t testing.TB, format string, args []any) string {
	t.Helper()
	if len(args) > 0 {
		literals := make([]any, len(args))
		for i, arg := range args {
			literal, err := json.Marshal(arg)
			if err != nil {
				t.Fatal(err)
			}
			literals[i] = literal
		}
		format = fmt.Sprintf(format, literals...)
	}
	return `(async ($, $$) => (` + format + `))(s => document.querySelector(s), s => [...document.querySelectorAll(s)])`
}

// Eval gives the value of a JavaScript expression, which may await. Each %s in it stands for
// an argument as a literal; $ and $$ find the first and all elements for a selector.
func Eval[T any](p *Page, expression string, args ...any) T {
	p.t.Helper()
	return run(p, fmt.Sprintf("%.200s", expression), chromedp.Evaluate[T](script(p.t, expression, args), chromedp.EvalAwaitPromise))
}

// Do is Eval for an expression whose value does not matter.
func (p *Page) Do(expression string, args ...any) {
	p.t.Helper()
	Eval[chromedp.Void](p, expression, args...)
}

var cutOffByReload = regexp.MustCompile(`target navigated|context was destroyed`)

// Wait returns once an expression, written as for Eval, is truthy.
func (p *Page) Wait(condition string, args ...any) {
	p.t.Helper()
	what, evaluate := fmt.Sprint(condition, " ", args), chromedp.Evaluate[bool](script(p.t, "Boolean("+condition+")", args), chromedp.EvalAwaitPromise)
	p.until(what, func() bool {
		return run(p, what, func(ctx context.Context, target *chromedp.Target) (bool, error) {
			holds, err := evaluate(ctx, target)
			if err != nil && cutOffByReload.MatchString(err.Error()) {
				return false, nil // ask the new document
			}
			return holds, err
		})
	})
}

func (p *Page) until(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			p.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Texts gives the text of each element that matches a selector and can be seen.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	return Eval[[]string](p, `$$(%s).filter(e => e.checkVisibility()).map(e => e.textContent)`, selector)
}

// Resize sets the size of the window's inside.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	run(p, "resizing", chromedp.EmulateViewport(width, height))
}

// SetScheme sets the system's colour scheme to "light" or "dark".
func (p *Page) SetScheme(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
}

// UsePrintStyles lays the page out as for paper, so that a test can measure it.
func (p *Page) UsePrintStyles() {
	p.t.Helper()
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
}

// DisableScripts stops the scripts of the pages visited from now on. Eval still works.
func (p *Page) DisableScripts() {
	p.t.Helper()
	call(p, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
}

// Print prints the page, and gives the PDF.
func (p *Page) Print() []byte {
	p.t.Helper()
	return run(p, "printing", chromedp.PrintToPDF())
}
