package markdown

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// intended lists the examples that we render otherwise, by reason. Raw HTML is compared with
// unsafe_html set, and after a browser's repairs.
var intended = map[string]string{
	"an HTML element ends with the Markdown block that it starts in": "148",
	"content between the rows of a table gets a cell":                "191",
	"a bare address is a link, as on GitHub":                         "608 611 612",
	"<a/> is an empty element":                                       "614 615",
	"a line break in an address is dropped, as browsers do":          "643",
	"one tilde means about, and does not strike through":             "strikethrough3",
}

type example struct {
	Name           string
	Markdown, HTML string
}

// specExamples reads CommonMark's examples, and those of GitHub's extensions, from goldmark's module.
func specExamples(t *testing.T) (examples []example) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/yuin/goldmark").Output()
	if err != nil {
		t.Fatal(err)
	}
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), name))
		if err != nil {
			t.Fatal(err)
		}
		return content
	}
	if err := json.Unmarshal(read("_test/spec.json"), &examples); err != nil {
		t.Fatal(err)
	}
	for i := range examples {
		examples[i].Name = fmt.Sprint(i + 1)
	}
	for _, extension := range []string{"table", "strikethrough", "tasklist", "linkify"} {
		for i, text := range strings.Split(string(read("extension/_test/"+extension+".txt")), "//= = =") {
			if parts := strings.Split(text, "//- - - - - - - - -//\n"); len(parts) == 3 {
				if strings.Contains(parts[0], "enableEscape") {
					parts[1] = strings.ReplaceAll(parts[1], `\t`, "\t")
				}
				examples = append(examples, example{fmt.Sprint(extension, i+1), parts[1], parts[2]})
			}
		}
	}
	return examples
}

func TestSpecExamples(t *testing.T) {
	examples, differing := specExamples(t), map[string]bool{}
	if len(examples) < 690 {
		t.Fatalf("only %d examples", len(examples))
	}
	for _, names := range intended {
		for name := range strings.FieldsSeq(names) {
			differing[name] = true
		}
	}
	for _, e := range examples {
		body := Parse([]byte(e.Markdown), Options{UnsafeHTML: true, Title: "another"}).Render(nil)
		var page strings.Builder
		body.Assemble(&page, func(link int) string { return body.Links[link].Destination }, nil)
		if got, want := essence(t, page.String()), essence(t, e.HTML); got != want && !differing[e.Name] {
			t.Errorf("example %s: %q\ngot  %q\nwant %q", e.Name, e.Markdown, got, want)
		} else if got == want && differing[e.Name] {
			t.Errorf("example %s no longer differs", e.Name)
		}
	}
}

// essence gives HTML as a browser reads it, without comments, highlighting and what the theme needs.
func essence(t *testing.T, page string) string {
	root, err := html.Parse(strings.NewReader("<body>" + strings.TrimSpace(page)))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	writeEssence(&out, root.FirstChild.LastChild, false)
	// Outside <pre>, runs of white space are one space, and none beside a block's tag.
	pieces := strings.Split(out.String(), "\x00")
	for i := range pieces {
		pieces[i] = strings.Join(strings.FieldsFunc(pieces[i], func(c rune) bool { return c == ' ' || c == '\n' }), " ")
	}
	return strings.Join(pieces, "")
}

var blockElements = strings.Fields("blockquote br div h1 h2 h3 h4 h5 h6 hr li ol p pre table tbody td th thead tr ul")

func writeEssence(out *strings.Builder, parent *html.Node, inPre bool) {
	for node := range parent.ChildNodes() {
		class := ""
		if i := slices.IndexFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "class" }); i >= 0 {
			class = node.Attr[i].Val
		}
		switch {
		case node.Type == html.TextNode && inPre:
			out.WriteString(strings.NewReplacer(" ", "·", "\n", "↵").Replace(html.EscapeString(node.Data)))
		case node.Type == html.TextNode:
			out.WriteString(html.EscapeString(node.Data))
		case node.Type != html.ElementNode || class == "anchor":
		case class == "code" || class == "table-scroll" || inPre && node.Data == "span":
			writeEssence(out, node, inPre)
		default:
			edge := ""
			if slices.Contains(blockElements, node.Data) {
				edge = "\x00"
			}
			fmt.Fprint(out, edge, "<", node.Data, essentialAttributes(node), ">", edge)
			writeEssence(out, node, inPre || node.Data == "pre")
			if node.Data == "a" { // one that is never closed takes the page's last line break
				out.WriteString("\x00")
			}
			fmt.Fprint(out, edge, "</", node.Data, ">", edge)
		}
	}
}

func essentialAttributes(node *html.Node) (kept []string) {
	for _, a := range node.Attr {
		switch node.Data + " " + a.Key {
		case "h1 id", "h2 id", "h3 id", "h4 id", "h5 id", "h6 id", "img loading", "input aria-label", "li class", "pre class", "pre tabindex", "code class":
			continue
		case "td style", "th style":
			a.Key, a.Val = "align", strings.TrimPrefix(a.Val, "text-align:")
		case "a href", "img src": // the site escapes links into it
			if decoded, err := url.PathUnescape(a.Val); err == nil {
				a.Val = decoded
			}
		}
		kept = append(kept, a.Key+"="+a.Val)
	}
	slices.Sort(kept)
	return kept
}
