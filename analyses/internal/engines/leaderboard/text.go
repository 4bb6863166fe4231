package leaderboard

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/shardbook/shardbook/analyses/internal/prose"
	model "github.com/shardbook/shardbook/analyses/leaderboard"
)

// maxLabelBytes bounds text from the data in charts and sentences. Tables keep all of it.
const maxLabelBytes = 80

func clip(text string) string { return clipTo(text, maxLabelBytes) }

func clipTo(text string, end int) string {
	if len(text) <= end {
		return text
	}
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func capitalise(noun string) string {
	_, size := utf8.DecodeRuneInString(noun)
	return strings.ToUpper(noun[:size]) + noun[size:]
}

func withArticle(noun string) string {
	if strings.ContainsRune("aeio", rune(noun[0])) {
		return "an " + noun
	}
	return "a " + noun
}

// readable gives a short time in milliseconds, and any other value as it is.
func readable(value float64, unit string) (float64, string) {
	if unit == "s" && value < 1 {
		return value * 1000, "ms"
	}
	return value, unit
}

// shortName drops the organisation from a model's name.
func shortName(name string) string {
	return clip(cmp.Or(name[strings.LastIndexByte(name, '/')+1:], name))
}

// compareLabels puts None first and the rest in natural order: "batch 2" before "batch 16".
func compareLabels(a, b string) int {
	switch {
	case a == b:
		return 0
	case a == model.None:
		return -1
	case b == model.None:
		return 1
	}
	return prose.Compare(a, b)
}
