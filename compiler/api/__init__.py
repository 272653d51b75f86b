"""The commands, as functions. Each joins the stages and adds no logic of its own."""
