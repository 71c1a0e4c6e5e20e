<?xml version="1.0" encoding="UTF-8"?>
<!-- Made up: two sockets with a GPU each. The first GPU shares a PCIe switch with a card. -->
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x3" complete_nodeset="0x3" allowed_cpuset="0xf" allowed_nodeset="0x3">
    <info name="HostName" value="xmlnode"/>
    <object type="Package" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1">
      <object type="NUMANode" os_index="0" cpuset="0x3" complete_cpuset="0x3" nodeset="0x1" complete_nodeset="0x1" local_memory="8589934592"/>
      <object type="Core" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x1" complete_nodeset="0x1"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0000:[00-04]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[01-04]" pci_busid="0000:00:01.0" pci_type="0604 [10b5:8747] [0000:0000] 00">
          <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[02-04]" pci_busid="0000:01:00.0" pci_type="0604 [10b5:8747] [0000:0000] 00">
            <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[03-03]" pci_busid="0000:02:00.0" pci_type="0604 [10b5:8747] [0000:0000] 00">
              <object type="PCIDev" pci_busid="0000:03:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
                <object type="OSDev" name="cuda1" subtype="CUDA" osdev_type="5">
                  <info name="GPUModel" value="Test GPU"/>
                  <info name="CUDAGlobalMemorySize" value="16777216"/>
                </object>
              </object>
            </object>
            <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0000:[04-04]" pci_busid="0000:02:01.0" pci_type="0604 [10b5:8747] [0000:0000] 00">
              <object type="PCIDev" pci_busid="0000:04:00.0" pci_type="0207 [15b3:1021] [0000:0000] 00">
                <object type="OSDev" name="ib0" osdev_type="2"/>
                <object type="OSDev" name="mlx5_0" osdev_type="3">
                  <info name="NodeGUID" value="0:0:0:1"/>
                </object>
              </object>
            </object>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2">
      <object type="NUMANode" os_index="1" cpuset="0xc" complete_cpuset="0xc" nodeset="0x2" complete_nodeset="0x2" local_memory="8589934592"/>
      <object type="Core" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Core" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2">
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2"/>
      </object>
      <object type="Bridge" bridge_type="0-1" depth="0" bridge_pci="0001:[00-01]">
        <object type="Bridge" bridge_type="1-1" depth="1" bridge_pci="0001:[01-01]" pci_busid="0001:00:01.0" pci_type="0604 [10b5:8747] [0000:0000] 00">
          <object type="PCIDev" pci_busid="0001:01:00.0" pci_type="0302 [10de:20b0] [0000:0000] 00">
            <object type="OSDev" name="cuda0" subtype="CUDA" osdev_type="5">
              <info name="GPUModel" value="Test GPU"/>
              <info name="CUDAGlobalMemorySize" value="16777216"/>
            </object>
          </object>
        </object>
      </object>
    </object>
  </object>
</topology>
