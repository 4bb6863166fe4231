package search

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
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
		p = new(postings)
		v.terms[string(term)] = p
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

// appendNumber writes five bits to a digit, lowest first. The upper half of the digits say that more follow.
func appendNumber(text []byte, n int) []byte {
	for ; n >= 32; n >>= 5 {
		text = append(text, digits[32+n&31])
	}
	return append(text, digits[n])
}

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// invert gives the postings of each term. Each of the parts of the documents is read by its own goroutine.
func invert(documents []document, parts int) map[string]*postings {
	found := make([]map[string]*postings, parts)
	var workers sync.WaitGroup
	for part := range parts {
		workers.Go(func() {
			v := inverter{terms: map[string]*postings{}}
			for i := part * len(documents) / parts; i < (part+1)*len(documents)/parts; i++ {
				v.add(i, &documents[i])
			}
			found[part] = v.terms
		})
	}
	workers.Wait()
	all := found[0]
	for _, terms := range found[1:] {
		for term, p := range terms {
			if before := all[term]; before == nil {
				all[term] = p
			} else {
				before.encoded, before.last = append(appendNumber(before.encoded, p.first-before.last), p.encoded...), p.last
			}
		}
	}
	return all
}

// addTerms packs the vocabulary into term files, in order, and lists those in the entry.
func (e *entry) addTerms(documents []document) []File {
	all := invert(documents, runtime.GOMAXPROCS(0))
	var files []File
	for terms := slices.Sorted(maps.Keys(all)); len(terms) > 0; {
		var pairs [][2]string
		size := 0
		for _, term := range terms {
			encoded := string(appendNumber(nil, all[term].first)) + string(all[term].encoded)
			if size += len(term) + len(encoded) + len(`["",""],`); size > maxTermFile && pairs != nil {
				break
			}
			pairs = append(pairs, [2]string{term, encoded})
		}
		data := encode(pairs)
		name := contentName(data)
		files = append(files, script(name, data))
		e.TermFiles, e.FirstTerms = append(e.TermFiles, name), append(e.FirstTerms, terms[0])
		terms = terms[len(pairs):]
	}
	return files
}
