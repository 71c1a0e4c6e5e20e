-- The machine in Slurm's terms, shared by the slurm and gres filters. Public: see docs/lua.md.
local devices = require("likwid.devices")
local lists = require("likwid.lists")
local views = require("likwid.views")

local gres = {}

---@param machine Machine
---@return string
function gres.node_name(machine)
    return ((machine.host.name or ""):match("^[^.]+") or "unknown"):gsub("[^%w_-]", "_"):sub(1, 64)
end

---@class GresGpu
---@field unit Unit
---@field type? string as Slurm's own detection spells it
---@field cores? integer[] Slurm counts cores as we do

---@param machine Machine
---@return GresGpu[]
function gres.gpus(machine)
    local cpus = views.cpus_by_id(machine)
    local units = devices.gpus(machine)
    local driven = lists.filter(units, function(unit)
        return unit.gpu
    end)
    return lists.map(driven[1] and driven or units, function(unit)
        return {
            unit = unit,
            type = unit.name and (unit.name:lower():gsub("[^%w.-]+", "_")),
            cores = unit.cpus and lists.map(unit.cpus, function(id)
                return cpus[id].core
            end),
        }
    end)
end

return gres
