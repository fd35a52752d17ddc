package xila

import (
	"strings"
	"testing"
)

func TestManifestScalars(t *testing.T) {
	want := manifest{"a#b", "analyzer", "1.0", schema}
	for _, text := range []string{
		"\uFEFFid: a#b\r\nkind: analyzer # why\r\nversion: '1.0' # 'x'\r\nschema: \"xila/v1\"\r\n",
		"id: a#b \rkind:\tanalyzer\t\rversion: 1.0\rschema: xila/v1\r",
		"---\n# id: no\n\"id\" : \"a#b\" # \"x\"\nkind: analyzer\nversion: 1.0\nschema: xila/v1\nruntime:\n  env:\n    id: no",
		"  id: a#b\n  kind: analyzer\n  version: 1.0\n  schema: xila/v1\n  description: |\n    kind: no\n",
	} {
		if got, err := parseManifest(text); got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestManifestEncodings(t *testing.T) {
	for _, raw := range []string{"aé", "a\x00\xe9\x00", "\x00a\x00\xe9", "\xff\xfea\x00\xe9\x00", "\xfe\xff\x00a\x00\xe9"} {
		if got := strings.TrimPrefix(decode([]byte(raw)), "\uFEFF"); got != "aé" {
			t.Errorf("%q: got %q", raw, got)
		}
	}
}

func TestManifestRefusesWhatItCannotRead(t *testing.T) {
	for _, id := range []string{"", "# none", ">-\n  a", "*alias", `"open`} {
		_, err := parseManifest("id: " + id + "\nkind: analyzer\nversion: 1\nschema: xila/v1")
		if err == nil || !strings.Contains(err.Error(), `"id: VALUE"`) {
			t.Errorf("%q: got %v", id, err)
		}
	}
}
