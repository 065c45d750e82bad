package compat

// release is a commit that users have, and whose promises still hold.
type release struct {
	name    string
	commit  string
	excuses []excuse
}

var releases = []release{
	{name: "format1", commit: "a3a4791b59533b4f0f3e436732d546adca8a5b0c"},
}
