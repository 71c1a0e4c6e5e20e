local format = require("likwid.format")

return {
    summary = "the processor's name, type and clock",
    ---@param machine Machine
    ---@param report Report
    build = function(machine, report)
        local section = report:section("Info", "plain")
        section:row("CPU name:", machine.processor.name)
        section:row("CPU type:", machine.processor.type)
        section:row("CPU stepping:", machine.processor.stepping)
        if report.options.clock then
            local nominal_hz, measured_hz = machine.clock.nominal_hz, machine.clock.measured_hz
            section:row("CPU clock:", nominal_hz, format.scaled("%.2f GHz", nominal_hz, 1e9))
            section:row("Measured clock:", measured_hz, format.scaled("%.2f GHz", measured_hz, 1e9))
        end
    end,
}
