package tabular

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/analyses/internal/vocabulary"
)

// This file recognises the text in and around a table that is not data.

var colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")

// WithoutColours removes the colour codes that text copied from a terminal or a CI log has.
func WithoutColours(text []byte) []byte {
	if bytes.IndexByte(text, '\x1b') < 0 {
		return text
	}
	return colourCode.ReplaceAll(text, nil)
}

// startsComment also takes the fence that comes along when a table is copied from Markdown.
func startsComment(text []byte) bool {
	return len(text) > 0 && (text[0] == '#' || bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```")))
}

// isRule recognises the dashes under a header in Markdown and in a terminal.
func isRule(cells [][]byte) bool {
	return len(cells) > 1 && !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.Trim(cell, "-:=")) > 0 })
}

// unitsRow reads a row of units under the header: a unit or "" for each cell. Any other row gives nil.
func unitsRow(cells [][]byte) []string {
	if len(cells) < 2 {
		return nil
	}
	units, isUnits := make([]string, len(cells)), false
	for i, cell := range cells {
		text := string(cell)
		bracketed := len(text) > 2 && slices.Contains([]string{"()", "[]"}, text[:1]+text[len(text)-1:]) && !strings.ContainsAny(text, "0123456789")
		switch unit, known := vocabulary.ParseUnit(text); {
		case known && digits(cell) == 0 && text != "x" && text != "b" && text != "h" && text != "j":
			units[i], isUnits = unit.Name, true
		case bracketed:
			units[i], isUnits = text[1:len(text)-1], true
		case strings.Trim(text, "-:=") != "" && !slices.Contains(unitless, strings.ToLower(text)):
			return nil
		}
	}
	if !isUnits {
		return nil
	}
	return units
}

// unitless lists what a row of units has under the other columns.
var unitless = strings.Fields("unit units n/a # x count text name tokens samples elements items gpus kg")
