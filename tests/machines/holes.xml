<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0x00051053" complete_cpuset="0x0005307f" nodeset="0x00000002,0x00000104" complete_nodeset="0x00000002,0x00000104" allowed_cpuset="0x00051053" allowed_nodeset="0x00000002,0x00000104" gp_index="1">
    <info name="CorewiseFile:/proc/sys/kernel/nmi_watchdog" value="0"/>
    <info name="Architecture" value="x86_64"/>
    <object type="Package" os_index="7" cpuset="0x00001003" complete_cpuset="0x00001003" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="2">
      <object type="NUMANode" os_index="8" cpuset="0x00001003" complete_cpuset="0x00001003" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="3" local_memory="17179869184"/>
      <object type="Core" os_index="0" cpuset="0x00001001" complete_cpuset="0x00001001" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="4">
        <object type="PU" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="5"/>
        <object type="PU" os_index="12" cpuset="0x00001000" complete_cpuset="0x00001000" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="6"/>
      </object>
      <object type="Core" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="7">
        <object type="PU" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000100" complete_nodeset="0x00000100" gp_index="8"/>
      </object>
    </object>
    <object type="Package" os_index="3" cpuset="0x00050050" complete_cpuset="0x00050050" nodeset="0x00000002,0x00000004" complete_nodeset="0x00000002,0x00000004" gp_index="9">
      <object type="Group" cpuset="0x00010010" complete_cpuset="0x00010010" nodeset="0x00000004" complete_nodeset="0x00000004" gp_index="10" kind="1000" subkind="0">
        <object type="NUMANode" os_index="2" cpuset="0x00010010" complete_cpuset="0x00010010" nodeset="0x00000004" complete_nodeset="0x00000004" gp_index="11" local_memory="17179869184"/>
        <object type="Core" os_index="4" cpuset="0x00010010" complete_cpuset="0x00010010" nodeset="0x00000004" complete_nodeset="0x00000004" gp_index="12">
          <object type="PU" os_index="4" cpuset="0x00000010" complete_cpuset="0x00000010" nodeset="0x00000004" complete_nodeset="0x00000004" gp_index="13"/>
          <object type="PU" os_index="16" cpuset="0x00010000" complete_cpuset="0x00010000" nodeset="0x00000004" complete_nodeset="0x00000004" gp_index="14"/>
        </object>
      </object>
      <object type="Group" cpuset="0x00040040" complete_cpuset="0x00040040" nodeset="0x00000002,0x00000000" complete_nodeset="0x00000002,0x00000000" gp_index="15" kind="1000" subkind="0">
        <object type="NUMANode" os_index="33" cpuset="0x00040040" complete_cpuset="0x00040040" nodeset="0x00000002,0x00000000" complete_nodeset="0x00000002,0x00000000" gp_index="16" local_memory="0"/>
        <object type="Core" os_index="6" cpuset="0x00040040" complete_cpuset="0x00040040" nodeset="0x00000002,0x00000000" complete_nodeset="0x00000002,0x00000000" gp_index="17">
          <object type="PU" os_index="6" cpuset="0x00000040" complete_cpuset="0x00000040" nodeset="0x00000002,0x00000000" complete_nodeset="0x00000002,0x00000000" gp_index="18"/>
          <object type="PU" os_index="18" cpuset="0x00040000" complete_cpuset="0x00040000" nodeset="0x00000002,0x00000000" complete_nodeset="0x00000002,0x00000000" gp_index="19"/>
        </object>
      </object>
    </object>
  </object>
  <distances2 type="NUMANode" nbobjs="3" kind="5" name="NUMALatency" indexing="os">
    <indexes length="7">2 8 33 </indexes>
    <u64values length="27">10 32 12 32 10 32 12 32 10 </u64values>
  </distances2>
</topology>
