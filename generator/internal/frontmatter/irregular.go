package frontmatter

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
)

// strayWithin is how many lines at the top of a page's text are searched for a misplaced draft setting.
const strayWithin = 40

var (
	// looseFence matches what people and other generators write for a fence: ----, ++++, ---toml, ;;; and an editor's dashes.
	looseFence = regexp.MustCompile(`^(?:[-+;=]{2,}|[–—][-–—]*)\s*(?i:toml|yaml|yml|json)?\s*$`)
	draftKey   = regexp.MustCompile(`(?im)(?:^|[{,])\s*["']?draft["']?\s*[:=]\s*["']?(true|false|yes|no|on|off|[01yn])["']?\s*(?:[,}#]|$)`)
	strayDraft = regexp.MustCompile(`(?i)^ {0,3}(?:(?:<!--|[-+]{3,})\s*)?(?:["']?draft|\{.*"draft)["']?\s*[:=]\s*["']?(?:true|yes)["']?\s*(?:,?$|,\s*"|[}#]|-->|[-+]{3})`)
	codeFence  = regexp.MustCompile("^[\\s>*+\\d.)-]*(```+|~~~+|<pre\\b)")
)

// findIrregular finds front matter that follows comments, has unusual fences or is JSON. Such text might also be
// prose, so it counts as front matter only if its keys show that it is.
func findIrregular(source []byte) (block, bool) {
	start := afterComments(source)
	line := 1 + bytes.Count(source[:len(source)-len(start)], []byte("\n"))
	if bytes.HasPrefix(start, []byte("{")) {
		return findJSON(start, line)
	}
	opener, inside, _ := bytes.Cut(start, []byte("\n"))
	if !looseFence.Match(opener) {
		return block{}, false
	}
	b := readBlock(string(bytes.TrimSpace(opener)), inside, line, looseFence.MatchString)
	usual := b.fence == tomlFence || b.fence == yamlFence
	return b, draftKey.MatchString(b.head()) && b.startsWithSetting() || usual && b.closed && isKnown(firstSetting(b.text).key)
}

// head gives the part of a block that surely is not the page's text.
func (b block) head() string {
	if b.closed {
		return b.text
	}
	head, _, _ := strings.Cut(b.text, "\n\n")
	return head
}

func (b block) startsWithSetting() bool { return firstSetting(b.text).key != "" || b.isJSON() }

func (b block) isJSON() bool { return strings.HasPrefix(strings.TrimSpace(b.text), "{") }

func afterComments(source []byte) []byte {
	for {
		source = bytes.TrimLeft(source, " \t\n\u00a0\u200b\ufeff")
		_, rest, closed := bytes.Cut(source, []byte("-->"))
		if !closed || !bytes.HasPrefix(source, []byte("<!--")) {
			return source
		}
		source = rest
	}
}

// findJSON reads an object with no fences, as Hugo allows. One that is not valid ends at the first blank line.
func findJSON(start []byte, line int) (block, bool) {
	var object map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(start))
	text, _, _ := bytes.Cut(start, []byte("\n\n"))
	if decoder.Decode(&object) == nil {
		text = start[:decoder.InputOffset()]
	}
	found := object == nil && draftKey.Match(text) && !bytes.HasPrefix(text, []byte("{{"))
	for key := range object {
		found = found || isKnown(key)
	}
	rest := bytes.TrimPrefix(start[len(text):], []byte("\n"))
	restLine := line + bytes.Count(start[:len(start)-len(rest)], []byte("\n"))
	return block{fence: "}", text: string(text), closed: true, line: line, textLine: line, rest: rest, restLine: restLine}, found
}

// findStrayDraft warns of a line, outside code, that calls the page a draft where that has no effect.
func findStrayDraft(body []byte, firstLine int) diag.List {
	number, closer := firstLine, ""
	for line := range bytes.Lines(body) {
		if number >= firstLine+strayWithin {
			break
		}
		switch {
		case closer != "":
			if bytes.Contains(line, []byte(closer)) {
				closer = ""
			}
		case bytes.ContainsAny(line[:min(len(line), 16)], "`~<") && codeFence.Match(line):
			closer = strings.Replace(string(codeFence.FindSubmatch(line)[1]), "<", "</", 1)
		case (bytes.Contains(line, []byte("raft")) || bytes.Contains(line, []byte("RAFT"))) && strayDraft.Match(bytes.TrimSuffix(line, []byte("\n"))):
			return diag.List{diag.At("", number, "this line is not in the front matter, so it does not keep the page unpublished; "+
				"put draft = true between +++ lines at the very top of the file, or this line in backticks if it is text").AsWarning()}
		}
		number++
	}
	return nil
}
