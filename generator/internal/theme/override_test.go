package theme

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/library"
)

func TestOneLayoutIsReplacedAndTheRestStay(t *testing.T) {
	page := fullPage("Notes")
	page.Params = map[string]any{"owner": "<infra>"}
	out := render(t, mustLoad(t,
		"layouts/footer.html", "\ufeff<footer>{{template \"owner.html\" .}}{{.Params.absent}}</footer>\r\n",
		"layouts/owner.html", "Owner: {{.Params.owner}}",
		"layouts/custom-head.html", `<meta name="team" content="{{.Site.Title}}">`,
		"layouts/sidebar.html", "",
	), page)
	wantAll(t, out, "\n<footer>Owner: &lt;infra&gt;</footer>\n", `<meta name="team" content="Notes">`, `class="site-header"`)
	wantNone(t, out, "Edit this page", `class="sidebar"`)
	wantAll(t, render(t, mustLoad(t), page), "Edit this page")
}

func TestAWholeCopyOfAReleasedThemeStillBuilds(t *testing.T) {
	archive, err := exec.Command("git", "-C", "../../..", "archive", "--format=zip", "9dd0362:themes/default").Output()
	if err != nil {
		t.Skip("the released theme is not in this checkout's history: ", err)
	}
	copied, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	files, _ := readSources(copied, "")
	var pairs []string
	for name, file := range files {
		pairs = append(pairs, name, strings.ReplaceAll(string(file.content), "\n", "\r\n"))
	}
	theme := mustLoad(t, append(pairs, "layouts/footer.html", "<footer>Ours</footer>")...)
	builtIn, _ := builtInSources()
	for name, file := range theme.sources {
		if isOurs := file.shown != builtIn[name].shown; isOurs != (name == "layouts/footer.html") {
			t.Errorf("%s comes from %s", name, file.shown)
		}
	}
}

func TestMistakesNameTheirFileAndLine(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"layouts/footer.html", "<p>\n{{if .Draft}\n", "themes/team/layouts/footer.html:2:1: error: bad character"},
		{"layouts/footer.html", "\n\n{{shout .Title}}", `themes/team/layouts/footer.html:3:1: error: function "shout" not defined`},
		{"layouts/footer.html", "\r\n{{template \"gone.html\" .}}", `themes/team/layouts/footer.html:2:1: error: no such template "gone.html"`},
		{"layouts/footer.html", "\n{{if .Draft}}<a href=\"{{end}}", "themes/team/layouts/footer.html:2:1: error: {{if}} branches end in different"},
		{"layouts/footer.html", "<p>\n<script>let a", "themes/team/layouts/footer.html: error: the layout ends inside"},
		{"layouts/footer.html", "\n{{.Titel}}", `themes/team/layouts/footer.html:2:1: error: at <.Titel>: there is no field "Titel" here`},
		{"layouts/foter.html", "", `themes/team/layouts/foter.html: warning: this layout replaces no built-in one and no other includes it; did you mean "footer.html"?`},
		{"styles/custom.css", "a {}\n/*é*/ b { background: url(gone.png) }", `themes/team/styles/custom.css:2:23: error: the theme has no file "styles/gone.png"`},
		{"styles/custom.css", "a { color: red", `themes/team/styles/custom.css:1:15: warning: Expected "}"`},
		{"scripts/site.ts", "\nlet = = 1", "themes/team/scripts/site.ts:2:7: error: Unexpected"},
		{"scripts/site.ts", `import "../../../go.mod"`, `themes/team/scripts/site.ts:1:8: error: the theme has no file "../../go.mod"`},
	} {
		theme, problems := loadWith(c.file, c.content)
		_, ofAssets := theme.Assets(Needs{})
		problems = append(problems, ofAssets...)
		_, err := theme.Render(nil, fullPage("Notes"))
		problems = append(problems, diag.From(err)...)
		if len(problems) != 1 || !strings.HasPrefix(problems[0].Printed(), c.want) {
			t.Errorf("%q gives %#v, want %q", c.content, problems, c.want)
		}
	}
}

func TestAMissingThemeFolderIsAnError(t *testing.T) {
	_, problems := Load(os.DirFS(filepath.Join(t.TempDir(), "gone")), "themes/gone", library.NewStore(""))
	if problems.Errors() != 1 || problems[0].File != "themes/gone" {
		t.Errorf("got %q", problems)
	}
}

func TestCustomStylesComeLastAndCarryTheirFiles(t *testing.T) {
	theme := mustLoad(t,
		"styles/custom.css", `@import "more.css"; a { background: url("../images/a%20dot.png?v=1") } b { background: url(/b.png) }`,
		"styles/more.css", ":root { --accent: teal }",
		"images/a dot.png", "\x89PNG",
	)
	page := fullPage("Notes")
	page.Needs.Figures = true
	var last string
	eachAttribute(t, render(t, theme, page), func(_, _, value string) {
		if strings.HasSuffix(value, ".css") {
			last = strings.TrimPrefix(value, page.Root)
		}
	})
	wantAll(t, shipped(t, theme, page.Needs)[last], "--accent: teal", "data:image/png;base64,iVBORw==", "url(/b.png)")
}

func TestStaticFilesShipAsTheyAreWithoutLitter(t *testing.T) {
	files := shipped(t, mustLoad(t,
		"static/fonts/a.css", "a {  }\r\n", "static/.well-known/b", "b",
		"static/.a.css.swp", "", "static/a.css~", "", "static/#a.css#", "", "static/node_modules/c.js", "",
		"layouts/.#footer.html", "{{", "README.md", "private",
	), Needs{})
	if files["fonts/a.css"] != "a {  }\r\n" || files[".well-known/b"] != "b" || len(files) != len(shipped(t, mustLoad(t), Needs{}))+2 {
		t.Errorf("the site ships %v", namesOf(files))
	}
}
