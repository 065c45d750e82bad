package crash

// bounce restarts a running task. The gate stays shut, so only the stop ends it.
func bounce() story {
	return story{
		name:  "restart",
		setUp: func(c *client) { c.run("a", "--name", "web"); c.awaitStart("a") },
		act: func(c *client) {
			c.learn(asked, stop, "a")
			if c.ask(admit, []string{"b"}, "restart", "-f", "a", "--id", "b") {
				c.learn(granted, stop, "a")
			}
		},
		then: func(c *client) {
			tasks := c.list()
			made := tasks["b"].Exists()
			if tasks["a"].Get("stop").Exists() != made || tasks["a"].Get("restarted_as").Exists() != made {
				c.t.Errorf("the restart is half done:\n%s\n%s", tasks["a"], tasks["b"])
			}
		},
	}
}

// edit gives a held task a new input, and a new command that fails on the old one.
func edit() story {
	change := func(c *client) {
		c.try(nil, "edit", "a", "--stdin", c.write("input", "new\n"), "-c", `read -r input; [ "$input" = new ] || exit 1; `+job)
	}
	return story{
		name: "edit",
		setUp: func(c *client) {
			c.ask(admit, []string{"a"}, "run", "--id", "a", "--hold", "--stdin", c.write("input", "old\n"), "--", "false")
		},
		act: change,
		wrapUp: func(c *client) {
			if c.list()["a"].Get("command.0").Str == "false" {
				change(c)
			}
			c.try(nil, "start", "--active") // a power cut may come after it has started
		},
	}
}
