std = "lua53"
max_line_length = false -- stylua sees to that
files["test"] = { std = "+busted" }
