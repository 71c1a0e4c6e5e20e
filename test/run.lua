-- Starts busted inside likwid-lua. Run it from the top of the checkout.
package.path = "./test/?.lua;" .. package.path
require("busted.runner")({ standalone = false, output = "plainTerminal" })
