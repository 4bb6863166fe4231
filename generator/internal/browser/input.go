package browser

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A Point is a place in the window, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Within scrolls to the first visible element that matches a selector, and gives the point at
// these shares of its width and height.
func (p *Page) Within(selector string, across, down float64) Point {
	p.t.Helper()
	p.Wait(`$$(%s).some(e => e.checkVisibility())`, selector)
	return Eval[Point](p, `(element => {
		element.scrollIntoView({block: "center", behavior: "instant"});
		const box = element.getBoundingClientRect();
		return {x: box.left + box.width * %s, y: box.top + box.height * %s};
	})($$(%s).find(e => e.checkVisibility()))`, across, down, selector)
}

// Click clicks the middle of the first visible element that matches a selector.
func (p *Page) Click(selector string) {
	p.t.Helper()
	at := p.Within(selector, 0.5, 0.5)
	run(p, "clicking "+selector, chromedp.MouseClickXY(at.X, at.Y))
}

// Hover moves the mouse.
func (p *Page) Hover(at Point) {
	p.t.Helper()
	run(p, "hovering", chromedp.MouseEvent(chromedp.MouseMoved, at.X, at.Y))
}

// Drag moves the mouse with its button down.
func (p *Page) Drag(from, to Point) {
	p.t.Helper()
	run(p, "dragging", chromedp.Steps(
		chromedp.MouseEvent(chromedp.MousePressed, from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent(chromedp.MouseMoved, to.X, to.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent(chromedp.MouseReleased, to.X, to.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	))
}

// Wheel turns the mouse wheel down by some pixels.
func (p *Page) Wheel(at Point, pixels float64) {
	p.t.Helper()
	// Chromium wants both deltas, and a zero would be left out of the message.
	call(p, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: chromedp.MouseWheel, X: at.X, Y: at.Y, DeltaX: 0.01, DeltaY: pixels})
}

// Type presses keys, which may be text or constants of chromedp's package kb.
func (p *Page) Type(keys string) {
	p.t.Helper()
	run(p, "typing", chromedp.KeyEvent(keys))
}

// Fill replaces what a field holds by typing over it.
func (p *Page) Fill(selector, text string) {
	p.t.Helper()
	p.Within(selector, 0, 0)
	p.Do(`(field => (field.focus(), field.select()))($(%s))`, selector)
	p.Type(cmp.Or(text, kb.Backspace))
}

// Choose picks the option of a list that has this value.
func (p *Page) Choose(selector, value string) {
	p.t.Helper()
	p.Do(`(list => (list.value = %s, ["input", "change"].map(type => list.dispatchEvent(new Event(type, {bubbles: true})))))($(%s))`, value, selector)
}

// Download clicks an element and gives the name and content of the file that this saves.
func (p *Page) Download(selector string) (name string, content []byte) {
	p.t.Helper()
	dir := p.t.TempDir()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: "allow", DownloadPath: dir, BrowserContextID: chromedp.FromContext(p.ctx).BrowserContextID,
	})
	if err != nil {
		p.t.Fatal(err)
	}
	p.Click(selector)
	p.until("a download from "+selector, func() bool {
		entries, _ := os.ReadDir(dir) // a folder that cannot be read never has the file
		if len(entries) != 1 {
			return false
		}
		name = entries[0].Name()
		content, err = os.ReadFile(filepath.Join(dir, name))
		return err == nil && len(content) > 0 && !strings.HasPrefix(name, ".") && filepath.Ext(name) != ".crdownload"
	})
	return name, content
}
