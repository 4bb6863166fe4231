package mkdocs

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/analyses/param"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// An awesomeNav reads the files that order each folder: .nav.yml of the awesome-nav plugin, or .pages of the older
// awesome-pages. A glob matches only pages that no other entry names.
type awesomeNav struct {
	*converter
	fileName string
	isPages  bool
	inherits param.Table // the plugin's own options
	all      []string    // every page, and every folder of pages with a final slash
	placed   map[string]bool
	entered  map[string]bool // the folders being read, so that none can hold itself
}

// A navFolder is a folder with the options that apply to it.
type navFolder struct {
	name, file string
	options    param.Table
}

// A slot is one written entry. Pages are filled in first, then folders from the deepest, then globs.
type slot struct {
	rank    int
	fill    func() []config.NavEntry
	entries []config.NavEntry
	title   string // of a section, whose entries are those of its slots
	slots   []*slot
}

const (
	pageRank = -1 << 16
	globRank = 1
)

// awesomeNav gives nil for a wiki that has neither plugin.
func (c *converter) awesomeNav() *awesomeNav {
	a := &awesomeNav{converter: c, placed: map[string]bool{}, entered: map[string]bool{}}
	if options, used := c.plugin("awesome-nav"); used {
		a.fileName = firstText(options.Get("filename"), ".nav.yml")
	} else if options, used := c.plugin("awesome-pages"); used {
		a.fileName, a.isPages, a.inherits = firstText(options.Get("filename"), ".pages"), true, fromPages(options)
	} else {
		return nil
	}
	hidden := parsePathSpec(texts(c.settings.Get("not_in_nav"))...)
	for _, d := range c.ordered {
		for name := d.name; d.isPage && name != "./" && !hidden.matches(d.name); name = path.Dir(strings.TrimSuffix(name, "/")) + "/" {
			a.all = append(a.all, name)
		}
	}
	slices.Sort(a.all)
	a.all = slices.Compact(a.all)
	return a
}

func (a *awesomeNav) root(written any) []config.NavEntry {
	top := a.open(".", a.inherits)
	if a.isPages && written != nil { // awesome-nav ignores it
		top.options, top.file = top.options.With(param.Entry{Key: "nav", Value: written}), a.onDisk(a.settingsName)
	}
	return a.entries(top)
}

// open reads a folder's file over the options that it inherits.
func (a *awesomeNav) open(name string, inherited param.Table) navFolder {
	f := navFolder{name: name, file: a.inDocs(path.Join(name, a.fileName)), options: inherited.Without("nav", "title", "hide")}
	if !isFile(f.file) {
		return f
	}
	own, err := readYAML(f.file)
	for _, problem := range diag.From(err) {
		a.lose(f.file, problem.Line, "%s", problem.Message)
	}
	if a.isPages {
		own = fromPages(own)
	}
	f.options = f.with(own)
	return f
}

// with adds options to the folder's, and makes their ignore patterns start from docs_dir.
func (f navFolder) with(own param.Table) param.Table {
	if own.Get("ignore") != nil {
		var patterns []string
		for _, pattern := range texts(own.Get("ignore")) {
			if pattern == "$inherit" {
				patterns = append(patterns, texts(f.options.Get("ignore"))...)
			} else if strings.HasPrefix(pattern, "/") {
				patterns = append(patterns, f.glob(pattern))
			} else {
				patterns = append(patterns, f.glob("**/"+pattern))
			}
		}
		own = own.With(param.Entry{Key: "ignore", Value: param.ListOf(patterns)})
	}
	return merge(f.options, own)
}

// glob gives the expression for a pattern in the folder. With a final slash it matches only folders.
func (f navFolder) glob(pattern string) string {
	end := "/?$"
	if strings.HasSuffix(pattern, "/") {
		end = "/$"
	}
	escaped := strings.NewReplacer("[", `\[`, "*", `\*`, "?", `\?`, "(", `\(`).Replace(f.name)
	return "^" + globSyntax(path.Join(escaped, pattern)) + end
}

// fromPages translates the options of awesome-pages into those of awesome-nav.
func fromPages(options param.Table) param.Table {
	renamed, sort := param.Table{}, param.Table{}
	for _, entry := range options {
		switch entry.Key {
		case "arrange":
			if entry.Key = "nav"; !slices.Contains(texts(entry.Value), "...") {
				entry.Value = append(param.List(entry.Value), "...")
			}
		case "collapse", "collapse_single_pages":
			entry.Key = "flatten_single_child_sections"
		case "order":
			sort = sort.With(param.Entry{Key: "direction", Value: entry.Value})
		case "order_by":
			sort = sort.With(param.Entry{Key: "by", Value: entry.Value})
		}
		renamed = renamed.With(entry)
	}
	return renamed.With(param.Entry{Key: "sort", Value: sort})
}

func (a *awesomeNav) entries(f navFolder) []config.NavEntry {
	if a.entered[f.name] {
		return nil
	}
	a.entered[f.name] = true
	defer delete(a.entered, f.name)
	written := param.List(f.options.Get("nav"))
	if written == nil {
		written = []any{"@(index.md|README.md)", "*"}
	} else if isOn(f.options.Get("append_unmatched")) {
		written = append(slices.Clip(written), "*")
	}
	var queue []*slot
	slots := a.slots(f, written, &queue)
	slices.SortStableFunc(queue, func(x, y *slot) int { return x.rank - y.rank })
	for _, s := range queue {
		s.entries = s.fill()
	}
	return gather(slots)
}

func gather(slots []*slot) (entries []config.NavEntry) {
	for _, s := range slots {
		entries = slices.Concat(entries, s.entries, section(s.title, gather(s.slots)))
	}
	return entries
}

func (a *awesomeNav) slots(f navFolder, written []any, queue *[]*slot) (slots []*slot) {
	for _, item := range splitTables(written) {
		entry, s := param.Entry{Value: item}, new(slot)
		if titled := table(item); len(titled) > 0 {
			entry = titled[0]
		}
		if glob := text(table(item).Get("glob")); glob != "" {
			s = a.globSlot(navFolder{f.name, f.file, f.with(table(item))}, compile(f.glob(glob)))
		} else if inside, isList := entry.Value.([]any); isList {
			s.title, s.slots = entry.Key, a.slots(f, inside, queue)
		} else if inside := table(entry.Value); inside != nil {
			s.title, s.slots = entry.Key, a.slots(f, []any{inside}, queue)
		} else if target := text(entry.Value); target != "" {
			s = a.namedSlot(f, entry.Key, target, entry.Line)
		}
		if slots = append(slots, s); s.fill != nil {
			*queue = append(*queue, s)
		}
	}
	return slots
}

// splitTables gives each title an item of its own, since a section may be written without the dashes of a list.
func splitTables(written []any) (items []any) {
	for _, item := range written {
		if titled := table(item); titled == nil || titled.Get("glob") != nil {
			items = append(items, item)
			continue
		}
		for _, entry := range table(item) {
			items = append(items, param.Table{entry})
		}
	}
	return items
}

var restEntry = regexp.MustCompile(`^\.\.\.\s*(?:\|\s*(flat)\s*)?(?:\|\s*(?:(regex|glob)=)?(.*))?$`)

func (a *awesomeNav) namedSlot(f navFolder, title, target string, line int) *slot {
	name := path.Join(f.name, target)
	switch rest := restEntry.FindStringSubmatch(target); {
	case a.published[name] != nil && a.published[name].isPage:
		return &slot{rank: pageRank, fill: func() []config.NavEntry { return a.place(f, title, name) }}
	case slices.Contains(a.all, name+"/"):
		return &slot{rank: -strings.Count(name, "/"), fill: func() []config.NavEntry { return a.place(f, title, name+"/") }}
	case rest != nil && rest[2] == "regex":
		return a.globSlot(f, compile("^"+regexp.QuoteMeta(strings.TrimPrefix(f.name+"/", "./"))+".*?(?:"+strings.TrimPrefix(rest[3], "^")+")"))
	case rest != nil && rest[3] == "" && rest[1] != "":
		return a.globSlot(f, compile(f.glob("**/*.md")))
	case rest != nil:
		s := a.globSlot(f, compile(f.glob(cmp.Or(rest[3], "*"))))
		if rest[3] == "" {
			s.rank++ // after those with a filter
		}
		return s
	case title == "" && strings.ContainsAny(target, "*?[("):
		return a.globSlot(f, compile(f.glob(target)))
	}
	return &slot{rank: pageRank, fill: func() []config.NavEntry { return a.navTarget(title, target, f.name, f.file, line) }}
}

// place gives the entries of a page, or of a folder whose name ends in a slash.
func (a *awesomeNav) place(parent navFolder, title, name string) []config.NavEntry {
	a.placed[name] = true
	name, isFolder := strings.CutSuffix(name, "/")
	if !isFolder {
		return []config.NavEntry{a.pageEntry(title, a.published[name])}
	}
	f := a.open(name, parent.options)
	entries := a.entries(f)
	if len(entries) == 1 && isOn(f.options.Get("flatten_single_child_sections")) {
		return entries
	}
	return section(cmp.Or(title, a.folderTitle(f)), entries)
}

func (a *awesomeNav) folderTitle(f navFolder) string {
	title := text(f.options.Get("title"))
	if isOn(f.options.Get("preserve_directory_names")) {
		return cmp.Or(title, path.Base(f.name))
	}
	if index := a.published[f.name+"/index.md"]; index != nil && isOn(f.options.Get("use_index_title")) {
		title = cmp.Or(title, readFront(index.text).Title)
	}
	return cmp.Or(title, titleOf(path.Base(f.name)))
}

func (a *awesomeNav) globSlot(f navFolder, pattern *regexp.Regexp) *slot {
	ignored := matchesNone
	if patterns := texts(f.options.Get("ignore")); patterns != nil {
		ignored = compile(strings.Join(patterns, "|"))
	}
	return &slot{rank: globRank, fill: func() []config.NavEntry {
		var matches []*slot
		var names []string
		for _, name := range a.all {
			isHidden := func() bool {
				return strings.HasSuffix(name, "/") && isOn(a.open(path.Clean(name), nil).options.Get("hide"))
			}
			if !a.placed[name] && pattern.MatchString(name) && !ignored.MatchString(name) && !isHidden() {
				names = append(names, name)
			}
		}
		a.sort(f, names)
		for _, name := range names { // so that no folder takes a page that the glob has too
			a.placed[name] = true
		}
		for _, name := range names {
			matches = append(matches, &slot{entries: a.place(f, "", name)})
		}
		return gather(matches)
	}}
}

func (a *awesomeNav) sort(f navFolder, names []string) {
	options := table(f.options.Get("sort"))
	keys := map[string]string{}
	for _, name := range names {
		key := strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".md")
		if by := text(options.Get("by")); by == "filename" || by == "title" {
			if key = path.Base(key); by == "title" && a.published[name] != nil {
				key = cmp.Or(readFront(a.published[name].text).Title, key)
			}
		}
		if keys[name] = key; text(options.Get("type")) != "alphabetical" {
			keys[name] = disk.SortKey(key)
		}
	}
	direction, folders := 1, map[string]int{"": 1, "last": 1, "first": -1}[text(options.Get("sections"))]
	if text(options.Get("direction")) == "desc" {
		direction = -1
	}
	group := func(name string) int {
		switch {
		case strings.HasSuffix(name, "/"):
			return folders
		case a.isPages && isIndex(name):
			return -2
		}
		return 0
	}
	slices.SortStableFunc(names, func(x, y string) int {
		return cmp.Or(group(x)-group(y), direction*strings.Compare(keys[x], keys[y]))
	})
}
