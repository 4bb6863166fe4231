package site

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shardbook/shardbook/generator/internal/disk"
	"github.com/shardbook/shardbook/generator/internal/page"
	"github.com/shardbook/shardbook/generator/internal/theme"
)

const (
	tagsFolder  = "tags/"
	longestSlug = 50 // characters, which keeps any name within a file system's limit
)

func (j *joiner) addTags() {
	index := &node{Address: page.AddressOf(tagsFolder + page.IndexFile), kind: theme.KindTags, title: "Tags", parent: j.home}
	bySpelling, bySlug := map[string]*node{}, map[string]*node{}
	for n := j.home; n != nil; n = n.next {
		if n.page == nil {
			continue
		}
		for _, name := range n.page.Meta.Tags {
			tag := bySpelling[name]
			if tag == nil {
				slug := tagSlug(name)
				if bySlug[slug] == nil {
					bySlug[slug] = &node{Address: page.AddressOf(tagsFolder + slug + ".html"), kind: theme.KindTag, title: name, sortKey: disk.SortKey(name)}
					index.adopt(bySlug[slug])
				}
				tag, bySpelling[name] = bySlug[slug], bySlug[slug]
				tag.spellings++
			}
			if !slices.Contains(n.tags, tag) {
				n.tags, tag.children = append(n.tags, tag), append(tag.children, n)
				tag.count++
			}
		}
	}
	if index.children == nil {
		return
	}
	slices.SortFunc(index.children, byWeightThenTitle)
	if j.entries[index.Folded] != nil { // the site has a folder of that name
		index.Address = page.AddressOf(tagsFolder + "_all.html") // no slug starts so
	}
	j.tagIndex = index
	j.claim(index.Address, &entry{origin: "the list of tags", node: index})
	j.paginate(index)
	for _, tag := range index.children {
		j.claim(tag.Address, &entry{origin: fmt.Sprintf("the tag %q", tag.title), node: tag})
		j.paginate(tag)
	}
}

// takenName matches the names that a tag's page cannot have: the index, and Windows device names.
var takenName = regexp.MustCompile(`^(|index|con|prn|aux|nul|com\d|lpt\d)$`)

// tagSlug names a tag's page. Where that loses more than case and spaces, a hash keeps
// C++ apart from C#, without making one tag's address depend on the others.
func tagSlug(tag string) string {
	plain := strings.Join(strings.Fields(page.Fold(tag)), "-")
	kept := []rune(strings.Trim(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '-'
	}, plain), "-_."))
	slug := string(kept[:min(len(kept), longestSlug)])
	if slug == plain && !takenName.MatchString(slug) {
		return slug
	}
	hash := sha256.Sum256([]byte(plain))
	return strings.TrimPrefix(fmt.Sprintf("%s-%x", slug, hash[:3]), "-")
}
