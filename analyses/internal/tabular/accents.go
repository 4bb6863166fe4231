package tabular

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// accents gives, for each combining mark, the letters that take it and what they become. It covers
// European languages; Unicode's whole tables would be too heavy for the browser's engine.
var accents = map[rune]struct{ bare, accented string }{
	'\u0300': {"aeiouAEIOU", "àèìòùÀÈÌÒÙ"},
	'\u0301': {"aceilnorsuyzACEILNORSUYZ", "áćéíĺńóŕśúýźÁĆÉÍĹŃÓŔŚÚÝŹ"},
	'\u0302': {"aceghijosuwyACEGHIJOSUWY", "âĉêĝĥîĵôŝûŵŷÂĈÊĜĤÎĴÔŜÛŴŶ"},
	'\u0303': {"ainouAINOU", "ãĩñõũÃĨÑÕŨ"},
	'\u0306': {"aegiouAEGIOU", "ăĕğĭŏŭĂĔĞĬŎŬ"},
	'\u0307': {"cegzCEGIZ", "ċėġżĊĖĠİŻ"},
	'\u0308': {"aeiouyAEIOUY", "äëïöüÿÄËÏÖÜŸ"},
	'\u030a': {"auAU", "åůÅŮ"},
	'\u030b': {"ouOU", "őűŐŰ"},
	'\u030c': {"cdelnrstzCDELNRSTZ", "čďěľňřšťžČĎĚĽŇŘŠŤŽ"},
	'\u0327': {"cgklnrstCGKLNRST", "çģķļņŗşţÇĢĶĻŅŖŞŢ"},
	'\u0328': {"aeiuAEIU", "ąęįųĄĘĮŲ"},
}

// composed writes a letter and its accent as one character, as keyboards do and macOS file names
// do not, so that labels which look the same are the same.
func composed(text []byte) []byte {
	const markLead = 0xcc // the first byte of each of these marks
	if bytes.IndexByte(text, markLead) < 0 {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		// A letter after a backslash is a JSON escape, and takes no accent.
		if text[i] == markLead && i > 0 && (i < 2 || text[i-2] != '\\') {
			mark, _ := utf8.DecodeRune(text[i:])
			if at := strings.IndexByte(accents[mark].bare, text[i-1]); at >= 0 {
				out = utf8.AppendRune(out[:len(out)-1], []rune(accents[mark].accented)[at])
				i++
				continue
			}
		}
		out = append(out, text[i])
	}
	return out
}
