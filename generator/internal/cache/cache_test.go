package cache

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestDamageIsAMiss(t *testing.T) {
	store := Open(t.TempDir())
	store.Put("key", "a value")
	var value string
	if !store.Get("key", &value) || value != "a value" || store.Get("other", &value) {
		t.Fatalf("got %q", value)
	}
	sound, err := os.ReadFile(store.path("key"))
	if err != nil {
		t.Fatal(err)
	}
	for i := range sound {
		flipped := append([]byte{}, sound...)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, sound[:i]} {
			if err := os.WriteFile(store.path("key"), damaged, 0o600); err != nil || store.Get("key", &value) {
				t.Fatalf("damage at byte %d was taken for %q (%v)", i, value, err)
			}
		}
	}
}

func TestAnEntryUnderAnothersNameIsAMiss(t *testing.T) {
	store := Open(t.TempDir())
	store.Put("key", "a value")
	var value string
	if err := os.Rename(store.path("key"), store.path("other")); err != nil || store.Get("other", &value) {
		t.Errorf("got %q (%v)", value, err)
	}
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	store := Open(t.TempDir())
	store.maxBytes = 100_000
	for i := range 20 {
		store.Put(fmt.Sprint(i), strings.Repeat("x", 10_000))
		if err := os.Chtimes(store.path(fmt.Sprint(i)), time.Time{}, time.Now().Add(time.Duration(i-100)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	var value string
	store.Get("0", &value)
	store.Trim()
	kept := ""
	for i := range 20 {
		if store.Get(fmt.Sprint(i), &value) {
			kept += fmt.Sprint(i, " ")
		}
	}
	if kept != "0 14 15 16 17 18 19 " {
		t.Errorf("kept %s", kept)
	}
}
