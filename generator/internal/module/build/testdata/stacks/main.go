//go:build wasip1

// Stacks does the things for which Go's runtime reads its table of functions.
package main

import (
	"reflect"
	"runtime"
)

type link struct{ next *link }

func (l link) Length() int {
	if l.next == nil {
		return 1
	}
	return 1 + l.next.Length()
}

// chain collects garbage under a deep stack, which alone holds the links.
func chain(length int) *link {
	if length == 0 {
		runtime.GC()
		return nil
	}
	first := &link{}
	first.next = chain(length - 1)
	return first
}

func report(fail func()) {
	defer func() { println(recover().(error).Error()) }()
	fail()
}

var (
	none     []int
	nilValue interface{ Length() int } = (*link)(nil)
)

func init() {
	throughReflect := reflect.MakeFunc(reflect.TypeOf(chain), reflect.ValueOf(chain).Call).Interface().(func(int) *link)
	println(throughReflect(500).Length())
	report(func() { println(none[3]) })
	report(func() { println(nilValue.Length()) })
	_, file, line, _ := runtime.Caller(0)
	println(file, line)
}

func main() {}
