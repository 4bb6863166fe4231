package mkdocs

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	headingLine = regexp.MustCompile(`^\s*(#{1,6}\s+\S.*?)(?:\s+#+)?\s*$`)
	attributes  = regexp.MustCompile(`\s\{:?(\s*(?:\.|[\w-]+=)[^{}]*)\}$`)
	explicitID  = regexp.MustCompile(`\{(?::?|[^{}]*\s)(?:#|id=)[^{}]*\}$`)
	notInSlug   = regexp.MustCompile(`[^\w\s-]`)
	slugGaps    = regexp.MustCompile(`[-\s]+`)
	idMention   = regexp.MustCompile(`(?:#|\]\[)([\w-]+)[)\]"'>\s]`)
)

var tightHeading = regexp.MustCompile(`^(#{1,6})([\pL*_\[])`)

// spaceHeadings puts in the space of "##Title", which Python-Markdown does not need.
func (c *converter) spaceHeadings(lines []string) {
	if _, needsSpace := c.components("markdown_extensions").Find("pymdownx.saneheaders"); !needsSpace {
		eachProseLine(lines, func(i int) { lines[i] = tightHeading.ReplaceAllString(lines[i], "$1 $2") })
	}
}

// noteMentions records the ids that a text's links may name.
func (c *converter) noteMentions(text string) {
	for _, parts := range idMention.FindAllStringSubmatch(text, -1) {
		c.mentioned[parts[1]] = true
	}
}

// oldSlug is Python-Markdown's rule for a heading's id. Unlike GitHub's, it keeps only ASCII, and no hyphen repeats.
func oldSlug(heading, separator string) string {
	kept := strings.TrimSpace(notInSlug.ReplaceAllString(norm.NFKD.String(heading), ""))
	return slugGaps.ReplaceAllLiteralString(strings.ToLower(kept), separator)
}

// keepHeadingIDs writes {#id} after each heading whose id would change, so that links to it keep working.
// An id that has lost the heading's words, such as _2, is kept only if the wiki links to it.
func (c *converter) keepHeadingIDs(lines []string, at textPlace) {
	toc := c.extension("toc")
	taken, takenHere := map[string]bool{}, map[string]int{}
	eachProseLine(lines, func(i int) {
		parts := headingLine.FindStringSubmatch(lines[i])
		if parts == nil || explicitID.MatchString(parts[1]) || strings.Contains(parts[1], "8<") {
			return
		}
		body := render([]string{"#" + strings.TrimLeft(parts[1], "#")})
		base, now := body.TitleID, body.TitleID // other slug functions keep Unicode, much as GitHub does
		if toc.Get("slugify") == nil {
			base = oldSlug(body.Title, firstText(toc.Get("separator"), "-"))
		}
		old := base
		for n := 1; old == "" || taken[old]; n++ {
			old = base + "_" + strconv.Itoa(n)
		}
		if taken[old] = true; takenHere[body.TitleID] > 0 {
			now += "-" + strconv.Itoa(takenHere[body.TitleID])
		}
		takenHere[body.TitleID]++
		isKnown := base != "" && (old == base || !at.isFragment) // the number of a repeat depends on the whole page
		if now != "" && old != now && (c.mentioned[old] || isKnown && !c.mentioned[now] && hasOnlyASCIILetters(now)) {
			heading, others := parts[1], ""
			if list := attributes.FindStringSubmatch(heading); list != nil {
				heading, others = strings.TrimSuffix(heading, list[0]), " "+strings.TrimSpace(list[1])
			}
			lines[i] = lines[i][:strings.Index(lines[i], parts[1])] + heading + " {#" + old + others + "}"
		}
	})
}

func hasOnlyASCIILetters(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > '~' && unicode.IsLetter(r) })
}
