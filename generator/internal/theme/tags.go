package theme

import (
	"bytes"
	"fmt"
	"html/template"
	"regexp"
	"strings"
)

// headKey is all that the head's tags depend on, so a site has few distinct sets of them.
type headKey struct {
	root  string
	needs Needs
}

// linkedHead gives the tags that load a page's parts. scripts/shared/load.ts reads the <meta> ones.
func (t *Theme) linkedHead(root string, needs Needs) template.HTML {
	key := headKey{root, needs}
	if head, ok := t.heads.Load(key); ok {
		return head.(template.HTML)
	}
	var tags bytes.Buffer
	fmt.Fprintf(&tags, "<meta name=\"shardbook:root\" content=\"%s\">\n", template.HTMLEscapeString(root))
	for _, p := range partsFor(needs) {
		made := t.resources[p]()
		made.style.writeStyleLink(&tags, root)
		switch {
		case made.script.url == "":
		case p.timing == beforePaint:
			writeInlineScript(&tags, made.script.content)
		case p.timing == onDemand:
			fmt.Fprintf(&tags, "<meta name=\"shardbook:%s\" content=\"%s\"", p.name, made.script.from(root))
			if made.script.integrity != "" {
				fmt.Fprintf(&tags, ` data-integrity="%s"`, made.script.integrity)
			}
			tags.WriteString(">\n")
		default:
			fmt.Fprintf(&tags, "<script defer src=\"%s\"%s></script>\n", made.script.from(root), made.script.check())
		}
	}
	head := template.HTML(tags.String())
	t.heads.Store(key, head)
	return head
}

// writeInline puts a part into a standalone page.
func (made provided) writeInline(head, body *bytes.Buffer, p *part) {
	if len(made.style.content) > 0 {
		fmt.Fprintf(head, "<style>%s</style>\n", made.style.content) // esbuild escapes any end tag
	} else {
		made.style.writeStyleLink(head, "")
	}
	switch {
	case made.script.url == "":
		return
	case made.script.content == nil:
		fmt.Fprintf(body, "<script src=\"%s\"%s></script>\n", made.script.from(""), made.script.check())
	case p.timing == beforePaint:
		writeInlineScript(head, made.script.content)
	default:
		writeInlineScript(body, made.script.content)
	}
	if made.licenses != nil {
		fmt.Fprintf(body, "<template>%s</template>\n", template.HTMLEscapeString(string(made.licenses)))
	}
	if p.timing == onDemand {
		fmt.Fprintf(head, "<meta name=\"shardbook:%s\" content=\"\">\n", p.name)
	}
}

func (r resource) writeStyleLink(w *bytes.Buffer, root string) {
	if r.url != "" {
		fmt.Fprintf(w, "<link rel=\"stylesheet\" href=\"%s\"%s>\n", r.from(root), r.check())
	}
}

// from gives the resource's address from a page, escaped for an attribute.
func (r resource) from(root string) string {
	if isAbsolute(r.url) {
		root = ""
	}
	return template.HTMLEscapeString(root + r.url)
}

// check gives the attributes with which a browser verifies a file from the CDN.
func (r resource) check() string {
	if r.integrity == "" {
		return ""
	}
	return ` integrity="` + r.integrity + `" crossorigin="anonymous"`
}

var (
	urlScheme    = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	scriptEndTag = regexp.MustCompile(`(?i)</(script)`)
)

func isAbsolute(url string) bool { return strings.HasPrefix(url, "//") || urlScheme.MatchString(url) }

// writeInlineScript escapes the two sequences that an HTML parser treats specially inside a script. They occur only in
// strings, patterns and comments, where the escapes mean the same.
func writeInlineScript(w *bytes.Buffer, script []byte) {
	script = scriptEndTag.ReplaceAll(script, []byte(`<\/$1`))
	script = bytes.ReplaceAll(script, []byte("<!--"), []byte(`<!\x2d-`))
	fmt.Fprintf(w, "<script>%s</script>\n", bytes.TrimSpace(script))
}
