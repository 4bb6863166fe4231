package markdown

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/shardbook/shardbook/generator/internal/markdown/soup"
)

// The judge shares nothing with the sanitiser. It lists what the HTML standard says can run code,
// take input, restyle the page or change how it is parsed, where the sanitiser lists what is harmless.
var (
	activeElements = strings.Fields(`applet base basefont bgsound body button canvas dialog embed fencedframe form frame frameset head html
		iframe input isindex keygen link listing main marquee math meta noembed noframes noscript object param plaintext portal script
		select slot style svg template textarea title xmp`)
	activeAttribute = regexp.MustCompile(`^(on.*|style|srcdoc|action|form.*|background|ping|is|autofocus|contenteditable|popover.*|command.*|http-equiv|xlink:.*|xmlns.*)$`)
	urlAttribute    = regexp.MustCompile(`^(href|src|srcset|poster|cite|data)$`)
	// Browsers skip control characters and spaces before a scheme, and tabs and line breaks inside it.
	activeURL     = regexp.MustCompile(`(?i)^[\x00-\x20]*((java|vb|live)script|file|blob|data):`)
	imageURL      = regexp.MustCompile(`(?i)^[\x00-\x20]*data:image/`)
	skippedInURL  = regexp.MustCompile(`[\t\n\r]`)
	cellAlignment = regexp.MustCompile(`^text-align:(left|center|right)$`)
)

// harmIn says what is wrong with an element, or gives "".
func harmIn(node *html.Node) string {
	isChoice := node.Data == "input" && (node.Attr != nil && node.Attr[0].Key == "type") && slices.Contains([]string{"checkbox", "radio"}, node.Attr[0].Val)
	if slices.Contains(activeElements, node.Data) && !isChoice || node.Namespace != "" || strings.Contains(node.Data, "-") {
		return "<" + node.Data + ">"
	}
	for _, a := range node.Attr {
		url := skippedInURL.ReplaceAllString(a.Val, "")
		if activeAttribute.MatchString(a.Key) && (a.Key != "style" || !cellAlignment.MatchString(a.Val)) ||
			urlAttribute.MatchString(a.Key) && activeURL.MatchString(url) && (a.Key == "href" || !imageURL.MatchString(url)) {
			return a.Key + "=" + a.Val
		}
	}
	return ""
}

// judge reads a page inside a layout as a browser would, and says what is wrong with it, or gives "".
func judge(page string) string {
	root, err := html.Parse(strings.NewReader(`<div id="sb:layout">` + page + `<p id="sb:after"></p></div>`))
	if err != nil {
		return "" // nested deeper than this parser goes
	}
	layout := root.FirstChild.LastChild.FirstChild
	for node := range layout.Descendants() {
		if node.Type == html.CommentNode {
			return "a comment"
		} else if node.Type == html.ElementNode && harmIn(node) != "" {
			return harmIn(node)
		}
	}
	if last := layout.LastChild; layout.NextSibling != nil || last == nil || !slices.Contains(last.Attr, html.Attribute{Key: "id", Val: "sb:after"}) {
		return "a broken layout"
	}
	return ""
}

func TestTheJudgeFindsHarm(t *testing.T) {
	for _, page := range []string{
		"<script></script>", "<img onerror=a>", `<a href=" JaVa&#9;script:a">a</a>`, `<a href="data:image/svg+xml,a">a</a>`,
		`<p style="top:0"></p>`, "<input>", "<svg></svg>", "</div>", "<div>", "<table>", "<!-- a -->",
	} {
		if judge(page) == "" {
			t.Errorf("%s passes", page)
		}
	}
}

func checkPage(t *testing.T, source string) {
	body := render(strings.ToValidUTF8(strings.ReplaceAll(source, "\r", "\n"), "?"), testOptions)
	var page strings.Builder
	body.Assemble(&page, func(link int) string { return body.Links[link].Destination }, func(int) string { return "<div></div>" })
	if harm := judge(page.String()); harm != "" {
		t.Errorf("%s, from %q:\n%s", harm, source, &page)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(body.Anchors)))) != len(body.Anchors) {
		t.Errorf("ids repeat: %q", body.Anchors)
	}
}

func TestTagSoupIsHarmless(t *testing.T) {
	for _, source := range soup.Pages(8000) {
		if checkPage(t, source); t.Failed() {
			return
		}
	}
}

func FuzzPageIsHarmless(f *testing.F) {
	for _, cases := range readCases(f) {
		for _, c := range cases {
			f.Add(c.source)
		}
	}
	f.Fuzz(checkPage)
}
