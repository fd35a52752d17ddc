package main

import (
	"io"
	"reflect"
	"testing"

	"outrigger/xila"
)

type collected map[string]string

func (c collected) Add(path string, content io.Reader) error {
	bytes, err := io.ReadAll(content)
	c[path] = string(bytes)
	return err
}

func (c collected) Problem(path, message string) { c[path] = "problem: " + message }

func TestUnpacksTheEmbeddedSources(t *testing.T) {
	sourceMap := `{"version":3,"sources":["a.ts","b.ts"],"sourcesContent":["let a",null]}`
	got := collected{}
	err := extractor{}.Extract(xila.NewComponent("app.js.map", []byte(sourceMap)), got)
	if err != nil || !reflect.DeepEqual(got, collected{"a.ts": "let a"}) {
		t.Fatalf("got %v, %v", got, err)
	}
}
