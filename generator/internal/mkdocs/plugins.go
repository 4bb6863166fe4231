package mkdocs

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var definitionLine = regexp.MustCompile(`(?m)^ {0,3}(\*?)\[([^\]^]+)\]:\s+\S.*$`)

// readAppended finds the definitions in the files of auto_append, and in those that they include.
func (c *converter) readAppended() {
	var queue []include
	for _, name := range texts(c.extension("pymdownx.snippets").Get("auto_append")) {
		queue = append(queue, include{name: name})
	}
	for seen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if file := c.locate(queue[0], c.ordered[0]); !seen[file] {
			shared, _ := readText(file) // like MkDocs, ignore a missing file
			seen[file], queue = true, append(queue, c.findIncludes(strings.Split(shared, "\n"))...)
			c.appended = append(c.appended, definitionLine.FindAllStringSubmatch(shared, -1)...)
		}
	}
}

// appendDefinitions gives a page the links and abbreviations that it uses from the files of auto_append.
func (c *converter) appendDefinitions(lines []string) []string {
	var used []string
	page := strings.Join(lines, "\n")
	folded := strings.ToLower(page)
	for _, parts := range c.appended {
		if parts[1] == "*" && strings.Contains(page, parts[2]) || parts[1] == "" && strings.Contains(folded, "["+strings.ToLower(parts[2])+"]") {
			used = append(used, "", parts[0])
		}
	}
	if used == nil {
		return lines
	}
	return slices.Concat(lines, used, []string{""})
}

var shortLink = regexp.MustCompile(`(<|\]\(|\]: +)gh-(issue|pr|project|file|dir):([^\s)>#]+)(#[^\s)>]*)?>?`)

// convertShortLinks writes out links such as <gh-issue:123>, which many wikis expand with a hook.
func (c *converter) convertShortLinks(lines []string) {
	if c.repoURL() == "" {
		return
	}
	eachProseLine(lines, func(i int) {
		lines[i] = replaceOutsideCode(lines[i], shortLink, func(parts []string) string {
			label, address := "`"+parts[3]+"`", c.repositoryAddress(parts[3])
			if folder, isNumber := map[string]string{"issue": "/issues/", "pr": "/pull/"}[parts[2]]; isNumber {
				label, address = "#"+parts[3], c.repoURL()+folder+parts[3]
			} else if parts[2] == "project" { // which belongs to the repository's owner
				host, owner := path.Split(c.repoURL()[:strings.LastIndexByte(c.repoURL(), '/')])
				label, address = "project "+parts[3], host+"orgs/"+owner+"/projects/"+parts[3]
			}
			if parts[1] == "<" {
				return "[" + label + "](" + address + parts[4] + ")"
			}
			return parts[1] + address + parts[4]
		})
	})
}

var (
	apiBlock = regexp.MustCompile(`^(\s*)(#{1,6} +)?::: +([A-Za-z_][\w./:-]*)( \{#.*\})?\s*$`)
	apiLink  = regexp.MustCompile(`\[([^\[\]]+)\]\[((?:[A-Za-z_]\w*\.)+\w+)?\]`)
	apiName  = regexp.MustCompile(`^(?:[A-Za-z_]\w*\.)+\w+$`)
)

// dropAPIReference takes out what mkdocstrings would have read from source code: its blocks, and the links into them.
func (c *converter) dropAPIReference(lines []string, at textPlace) {
	if _, used := c.plugin("mkdocstrings"); !used {
		return
	}
	whole := strings.Join(lines, "\n")
	var names []string
	first := 0
	drop := func(i int, name string) {
		if names == nil {
			first = i
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	eachProseLine(lines, func(i int) {
		if block := apiBlock.FindStringSubmatch(lines[i]); block != nil {
			indent, heading, name := block[1], block[2], "`"+block[3]+"`"
			drop(i, block[3])
			if lines[i] = indent + "*The API reference of " + name + " is not part of this site.*"; heading != "" {
				lines[i] = indent + heading + name + block[4] + "\n\n" + lines[i]
			}
			for i++; i < len(lines) && strings.HasPrefix(lines[i], indent+"  "); i++ { // its options
				lines[i] = ""
			}
			return
		}
		lines[i] = replaceOutsideCode(lines[i], apiLink, func(parts []string) string {
			label, name := parts[1], parts[2]
			if name == "" {
				name = strings.Trim(label, "`")
			}
			if !apiName.MatchString(name) || strings.Contains(whole, "["+name+"]:") {
				return parts[0]
			}
			if drop(i, name); label == name || label == path.Ext(name)[1:] {
				return "`" + label + "`"
			}
			return label
		})
	})
	if names != nil {
		c.lose(at.path, at.firstLine+first, "mkdocstrings is not run, so only the names remain of %s", someOf(names))
	}
}
