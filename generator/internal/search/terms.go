package search

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/parallel"
)

// maxTermFile is in bytes. Only a term that is larger by itself makes a larger file.
const maxTermFile = 32 << 10

// A term's weight in a document is that of the best place it has there, plus its mentions in the
// text. The gaps are wide enough that a title which only starts with a word beats any other place.
const (
	maxMentions      = 5
	headingWeight    = 8
	labelWeight      = 14 // tags and directives
	definitionWeight = 18 // which a query adds for each word of the name
	titleWeight      = 40
	titleShare       = 24 // divided among the words of a title, so that a closer title wins
)

// postings lists the documents that have a term, as pairs of numbers: the step from the last
// document, and the weight. The first step is left out, since it depends on the list that comes before.
type postings struct {
	term            string
	encoded         []byte
	first, last     int
	place, mentions int // in the document being read
}

// An inverter turns documents with terms into terms with documents.
type inverter struct {
	terms   map[string]*postings
	current []*postings // of the terms in the document being read
	tokenizer
}

func (v *inverter) add(number int, d *document) {
	words := len(strings.Fields(d.Title))
	v.read(d.Title, titleWeight+titleShare/max(words, 1))
	v.read(d.Tags, labelWeight)
	v.read(d.Folder, 0)
	for _, p := range d.Passages {
		switch {
		case p.Defines != "": // its text is a section's too
			v.note(v.definitionTerm(p.Defines), definitionWeight)
		case p.IsTerms:
			v.read(p.Heading, labelWeight)
			v.read(p.Text, labelWeight)
		default:
			v.read(p.Heading, headingWeight)
			v.read(p.Text, 0)
		}
	}
	for _, p := range v.current {
		if p.encoded == nil {
			p.first = number
		} else {
			p.encoded = appendNumber(p.encoded, number-p.last)
		}
		p.encoded = appendNumber(p.encoded, p.place+min(p.mentions, maxMentions))
		p.last, p.place, p.mentions = number, 0, 0
	}
	v.current = v.current[:0]
}

// read notes the terms of a text. With no weight, they count as mentions.
func (v *inverter) read(text string, weight int) {
	v.tokenize(text, func(term []byte) { v.note(term, weight) })
}

func (v *inverter) note(term []byte, weight int) {
	p := v.terms[string(term)]
	if p == nil {
		p = &postings{term: string(term)}
		v.terms[p.term] = p
	}
	if p.place == 0 && p.mentions == 0 {
		v.current = append(v.current, p)
	}
	if p.place = max(p.place, weight); weight == 0 {
		p.mentions++
	}
}

// definitionTerm joins the words of a name after a colon, so that --max-len and max_len are one name.
func (v *inverter) definitionTerm(name string) []byte {
	joined := []byte{':'}
	v.tokenize(name, func(term []byte) {
		if term[0] != '=' && term[0] != '-' {
			joined = append(joined, term...)
		}
	})
	return joined
}

// appendNumber writes five bits to a digit, lowest first. A digit in the upper half of the alphabet means that more
// digits follow.
func appendNumber(text []byte, n int) []byte {
	for ; n >= 32; n >>= 5 {
		text = append(text, digits[32+n&31])
	}
	return append(text, digits[n])
}

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// invert divides the documents into so many ranges, and gives for each range the postings of its terms, sorted by term.
func invert(documents []document, count int) [][]*postings {
	ranges := make([][]*postings, count)
	_ = parallel.Each(context.Background(), count, func(r int) { // which is never cancelled
		v := inverter{terms: map[string]*postings{}}
		for i := len(documents) * r / count; i < len(documents)*(r+1)/count; i++ {
			v.add(i, &documents[i])
		}
		ranges[r] = slices.SortedFunc(maps.Values(v.terms), func(a, b *postings) int { return strings.Compare(a.term, b.term) })
	})
	return ranges
}

// mergeAll joins the ranges that invert gives.
func mergeAll(ranges [][]*postings) []*postings {
	if len(ranges) == 1 {
		return ranges[0]
	}
	return merge(mergeAll(ranges[:len(ranges)/2]), mergeAll(ranges[len(ranges)/2:]))
}

// merge joins two ranges that follow each other. It modifies the earlier one's postings.
func merge(earlier, later []*postings) []*postings {
	merged := make([]*postings, 0, len(earlier)+len(later))
	for len(earlier) > 0 && len(later) > 0 {
		switch a, b := earlier[0], later[0]; strings.Compare(a.term, b.term) {
		case -1:
			merged, earlier = append(merged, a), earlier[1:]
		case 1:
			merged, later = append(merged, b), later[1:]
		default:
			a.encoded, a.last = append(appendNumber(a.encoded, b.first-a.last), b.encoded...), b.last
			later = later[1:]
		}
	}
	return append(append(merged, earlier...), later...)
}

// addTerms packs the vocabulary into term files, in order, and lists those in the entry.
func (e *entry) addTerms(vocabulary []*postings) []File {
	var files []File
	var list, pair []byte
	flush := func() {
		name, file := listFile(list)
		files, e.TermFiles, list = append(files, file), append(e.TermFiles, name), list[:0]
	}
	for _, p := range vocabulary {
		pair = append(appendTerm(append(pair[:0], ",["...), p.term), `,"`...)
		pair = append(append(appendNumber(pair, p.first), p.encoded...), `"]`...)
		if len(list) > 0 && len(list)+len(pair) > maxTermFile {
			flush()
		}
		if len(list) == 0 {
			e.FirstTerms = append(e.FirstTerms, p.term)
		}
		list = append(list, pair...)
	}
	if len(list) > 0 {
		flush()
	}
	return files
}

// appendTerm adds a term as a JSON string. Terms hold only letters, digits, marks and "=-_.:", none of which needs an escape.
func appendTerm(json []byte, term string) []byte {
	return append(append(append(json, '"'), term...), '"')
}
