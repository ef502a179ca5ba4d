generic:
  about: A switch with 64 ports of whatever speed the links have
  ports: {value: 64, estimate: true, note: A common radix.}
  buffer: {value: 32MB, estimate: true, note: A typical shallow on-chip buffer.}
  subnets: {value: 6, estimate: true, note: As the Quantum-2.}
  routing_latency: {value: 100ns, estimate: true, note: As the Quantum-2.}
  power: {value: 750W, estimate: true, note: "For 64 ports of 400G, as the Quantum-2."}
  price_usd: {value: 20000, range: [12000, 30000], estimate: true, note: For 64 ports of 400G.}
quantum-2:
  about: NVIDIA Quantum-2 QM9700, 64 ports of NDR InfiniBand
  ports: {value: 64, source: qm9700-reseller}
  protocol: {value: infiniband, source: ml-engineering-network}
  port_speed: {value: 400G, source: ml-engineering-network}
  breakout: {value: 2, estimate: true, note: A port of four lanes splits into two NDR200 links.}
  latency: {value: 150ns, source: qm9700-reseller, note: An upper bound; NVIDIA publishes none.}
  buffer: {value: 32MB, estimate: true, note: None is published; as for the generic switch.}
  reduces: {value: true, source: ml-engineering-network, note: SHARP. NCCL uses it only with NCCL_COLLNET_ENABLE=1.}
  subnets: {value: 6, source: ufm-ib-router, note: "The most that UFM sets up. MLNX-OS's manual names only the QM9700 as a router."}
  routing_latency: {value: 100ns, estimate: true, note: "None was found; a look-up by GID and a new local header."}
  ports_per_cage: {value: 2, source: ml-engineering-network}
  rack_units: {value: 1, source: qm9700-reseller}
  power: {value: 747W, source: nvidia-power, note: With passive cables.}
  price_usd: {value: 32000, range: [19000, 48000], estimate: true, note: No list price is public.}
tomahawk-5:
  about: A Broadcom Tomahawk 5 switch, 64 ports of 800G Ethernet
  ports: {value: 64, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  breakout: {value: 8, source: sonic-7060x6, note: Some models split only half of their ports so far.}
  latency: {value: 700ns, source: switch-data-sheets}
  buffer: {value: 165MB, source: sonic-buffers, note: "The data sheets' round figure; SONiC's pool is 166,115,492 bytes."}
  cell: {value: 254, source: sonic-tomahawk-5}
  headroom_rule: {value: broadcom, source: sonic-tomahawk-5-headroom}
  pause_delay: {value: 2.45us, source: sonic-tomahawk-5-headroom, note: Fitted so that no figure is undercut.}
  rack_units: {value: 2, source: switch-data-sheets}
  power: {value: 540W, source: amd-cluster-design, note: AMD's typical figure for 51.2T switches.}
  price_usd: {value: 28000, range: [17000, 42000], estimate: true, note: A white box. No list price is public.}
tomahawk-6:
  about: A Broadcom Tomahawk 6 switch, 64 ports of 1.6T Ethernet
  ports: {value: 64, source: sonic-tomahawk-6}
  protocol: {value: ethernet, source: sonic-tomahawk-6}
  port_speed: {value: 1.6T, source: sonic-tomahawk-6}
  breakout: {value: 8, source: sonic-tomahawk-6}
  latency: {value: 700ns, estimate: true, note: None is published; as the Tomahawk 5.}
  buffer: {value: 257MB, source: sonic-tomahawk-6, note: "SONiC's pool is 257,154,240 bytes."}
  cell: {value: 420, source: sonic-tomahawk-6, note: Each of its figures is a multiple of this.}
  headroom_rule: {value: broadcom, source: sonic-tomahawk-6}
  pause_delay: {value: 2.27us, source: sonic-tomahawk-6, note: Fitted so that no figure is undercut.}
  rack_units: {value: 3, estimate: true, note: As the air-cooled SN6600.}
  power: {value: 1.1kW, estimate: true, note: Twice the Tomahawk 5.}
  price_usd: {value: 62000, range: [37200, 93000], estimate: true, note: A white box. No list price is public.}
quantum:
  about: NVIDIA Quantum QM8700, 40 ports of HDR InfiniBand
  ports: {value: 40, source: qm8700-lists}
  reduces: {value: true, estimate: true, note: SHARP is older than this switch.}
  port_speed: {value: 200G, source: qm8700-lists}
  protocol: {value: infiniband, source: qm8700-lists}
  breakout: {value: 2, estimate: true, note: A port splits into two HDR100 links.}
  latency: {value: 130ns, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  buffer: {value: 32MB, estimate: true, note: None is published; as for the generic switch.}
  rack_units: {value: 1, source: qm8700-lists}
  power: {value: 250W, estimate: true, note: "As the data sheet is commonly quoted; not checked, with passive cables."}
  price_usd: {value: 17000, range: [10000, 26000], estimate: true, note: No list price is public.}
quantum-x800:
  about: NVIDIA Quantum-X800 Q3400-RA, 144 ports of XDR InfiniBand
  ports: {value: 144, source: netbox}
  reduces: {value: true, source: ml-engineering-network, note: SHARP.}
  chips: {value: 4, source: nvos-router-tests, note: "ibnetdiscover lists U1 to U4, each with its own LID and router."}
  subnets: {value: 4, source: nvos-ib-router}
  routing_latency: {value: 100ns, estimate: true, note: As the Quantum-2.}
  port_speed: {value: 800G, source: netbox}
  protocol: {value: infiniband, source: ml-engineering-network}
  ports_per_cage: {value: 2, source: netbox}
  breakout: {value: 1, estimate: true, note: Taken not to split further.}
  latency: {value: 150ns, estimate: true, note: None is published; as the Quantum-2.}
  buffer: {value: 144MB, estimate: true, note: "None is published; the generic switch's, scaled by capacity."}
  rack_units: {value: 4, source: netbox}
  power: {value: 2.9kW, estimate: true, note: "As the data sheet is commonly quoted; not checked, with passive cables."}
  price_usd: {value: 120000, range: [72000, 180000], estimate: true, note: No list price is public.}
spectrum-4:
  about: NVIDIA Spectrum-4 SN5600 or SN5610, 64 ports of 800G Ethernet
  ports: {value: 64, source: ml-engineering-network}
  port_speed: {value: 800G, source: ml-engineering-network}
  protocol: {value: ethernet, source: ml-engineering-network}
  breakout: {value: 4, source: sonic-spectrum}
  latency: {value: 700ns, estimate: true, note: None is published; as the Tomahawk 5.}
  buffer: {value: 160MB, source: switch-data-sheets}
  cell: {value: 192, source: sonic-asic-table}
  pause_delay: {value: 120ns, source: sonic-headroom, note: It adds 15 bytes for each Gb/s.}
  rack_units: {value: 2, source: ml-engineering-network}
  power: {value: 940W, source: switch-data-sheets, note: With passive cables.}
  price_usd: {value: 50000, range: [30000, 75000], estimate: true, note: No list price is public.}
spectrum-5:
  about: NVIDIA Spectrum-5 SN5640, 128 ports of 400G Ethernet that split into 512
  ports: {value: 128, source: sonic-spectrum}
  port_speed: {value: 400G, source: sonic-spectrum}
  protocol: {value: ethernet, source: sonic-spectrum}
  ports_per_cage: {value: 2, source: sonic-spectrum}
  breakout: {value: 4, source: sonic-spectrum}
  latency: {value: 700ns, estimate: true, note: None is published; as the Tomahawk 5.}
  buffer: {value: 136MB, source: sonic-spectrum, note: "SONiC's pool is 136,209,408 bytes."}
  cell: {value: 192, source: sonic-asic-table}
  pause_delay: {value: 120ns, source: sonic-headroom, note: It adds 15 bytes for each Gb/s.}
  rack_units: {value: 2, estimate: true, note: As the SN5600.}
  power: {value: 940W, estimate: true, note: As the SN5600.}
  price_usd: {value: 55000, range: [33000, 82500], estimate: true, note: No list price is public.}
spectrum-6:
  about: NVIDIA Spectrum-6 SN6600, 128 ports of 800G Ethernet
  ports: {value: 128, source: netbox}
  port_speed: {value: 800G, source: netbox}
  protocol: {value: ethernet, source: netbox}
  ports_per_cage: {value: 2, source: netbox}
  breakout: {value: 4, source: sonic-spectrum}
  latency: {value: 700ns, estimate: true, note: None is published; as the Tomahawk 5.}
  buffer: {value: 226MB, source: sonic-spectrum, note: "SONiC's pool is 226,492,416 bytes."}
  cell: {value: 256, source: sonic-asic-table}
  pause_delay: {value: 185ns, estimate: true, note: "SONiC adds 18 KiB at any speed, which this covers from 200G up."}
  rack_units: {value: 3, source: netbox}
  power: {value: 1.9kW, estimate: true, note: Twice the SN5600.}
  price_usd: {value: 110000, range: [66000, 165000], estimate: true, note: No list price is public.}
silicon-one-g200:
  about: A Cisco Silicon One G200 switch, 64 ports of 800G Ethernet
  ports: {value: 64, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  breakout: {value: 8, estimate: true, note: The chip addresses 512 links of 100G.}
  latency: {value: 700ns, estimate: true, note: None was found; as the Tomahawk 5.}
  buffer: {value: 256MB, source: switch-data-sheets}
  rack_units: {value: 2, source: switch-data-sheets}
  power: {value: 972W, estimate: true, note: "As the Nexus 9364E, which has this chip."}
  price_usd: {value: 35000, range: [21000, 52000], estimate: true, note: No list price is public.}
nexus-9364e:
  about: Cisco Nexus 9000 N9364E-SG2X, 64 ports of 800G Ethernet on Silicon One G200
  ports: {value: 64, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  breakout: {value: 8, estimate: true, note: The chip addresses 512 links of 100G.}
  latency: {value: 700ns, estimate: true, note: None was found; as the Tomahawk 5.}
  buffer: {value: 256MB, source: switch-data-sheets}
  rack_units: {value: 2, source: switch-data-sheets}
  power: {value: 972W, source: switch-data-sheets}
  price_usd: {value: 50000, range: [30000, 75000], estimate: true, note: No list price is public.}
arista-7060x6:
  about: Arista 7060X6-64PE, 64 ports of 800G Ethernet on Tomahawk 5
  ports: {value: 64, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  breakout: {value: 8, source: sonic-7060x6, note: SONiC splits all 64 ports so far only on the 64PE-B.}
  latency: {value: 700ns, source: switch-data-sheets}
  buffer: {value: 165MB, source: switch-data-sheets}
  cell: {value: 254, source: sonic-tomahawk-5}
  headroom_rule: {value: broadcom, source: sonic-tomahawk-5-headroom}
  pause_delay: {value: 2.45us, source: sonic-tomahawk-5-headroom, note: Fitted so that no figure is undercut.}
  rack_units: {value: 2, source: switch-data-sheets}
  power: {value: 540W, source: amd-cluster-design, note: AMD's typical figure for 51.2T switches.}
  price_usd: {value: 50000, range: [30000, 75000], estimate: true, note: No list price is public.}
arista-7388x5:
  about: Arista 7388X5, 64 ports of 400G Ethernet on Tomahawk 4
  ports: {value: 64, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  port_speed: {value: 400G, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  protocol: {value: ethernet, estimate: true, note: As the whole product line.}
  breakout: {value: 2, estimate: true, note: It is also sold with 128 ports of 200G.}
  latency: {value: 825ns, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  buffer: {value: 114MB, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  cell: {value: 254, source: sonic-tomahawk-4-headroom, note: Each of its figures is a multiple of this.}
  headroom_rule: {value: broadcom, source: sonic-tomahawk-4-headroom}
  pause_delay: {value: 2.05us, source: sonic-tomahawk-4-headroom, note: Fitted so that no figure is undercut.}
  rack_units: {value: 4, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 640W, estimate: true, note: 10 W for each port.}
  price_usd: {value: 45000, range: [27000, 68000], estimate: true, note: No list price is public.}
arista-7800r4:
  about: Arista 7816R4, a chassis with 576 ports of 800G Ethernet and deep buffers
  ports: {value: 576, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  breakout: {value: 4, estimate: true, note: A port of 800G is taken to split into links of 200G.}
  latency: {value: 4us, estimate: true, note: Typical for switches that queue in external memory.}
  buffer: {value: 512GB, estimate: true, note: "32 chips with 16 GB each, as in the 7700R4."}
  rack_units: {value: 32, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 24kW, estimate: true, note: 32 Jericho3 leaves and 5 Ramon3 spines.}
  price_usd: {value: 1300000, range: [780000, 2000000], estimate: true, note: No list price is public.}
jericho3:
  about: A Broadcom Jericho3-AI leaf, 18 ports of 800G to hosts and 20 to Ramon3 spines
  ports: {value: 38, source: meta-dsf}
  host_ports: {value: 18, source: meta-dsf}
  port_speed: {value: 800G, source: meta-dsf}
  protocol: {value: ethernet, source: meta-dsf}
  schedules: {value: true, source: meta-dsf}
  spine: {value: ramon3, source: meta-dsf}
  breakout: {value: 2, estimate: true, note: Fabric ports split into two links of 400G.}
  latency: {value: 1.5us, estimate: true, note: "A leaf, a spine and a leaf together as one deep-buffered switch."}
  buffer: {value: 16GB, source: meta-dsf}
  rack_units: {value: 2, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 593W, source: amd-cluster-design}
  price_usd: {value: 30000, range: [18000, 45000], estimate: true, note: No list price is public.}
ramon3:
  about: A Broadcom Ramon3 spine for Jericho3 leaves, 128 ports of 800G
  ports: {value: 128, source: meta-dsf}
  port_speed: {value: 800G, source: meta-dsf}
  protocol: {value: ethernet, source: meta-dsf}
  schedules: {value: true, source: meta-dsf}
  breakout: {value: 2, estimate: true, note: Ports split into two links of 400G.}
  latency: {value: 1us, estimate: true, note: "A leaf, a spine and a leaf together as one deep-buffered switch."}
  buffer: {value: 128MB, estimate: true, note: "None is published; the generic switch's, for four times its capacity."}
  rack_units: {value: 7, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 1032W, source: amd-cluster-design}
  price_usd: {value: 70000, range: [42000, 100000], estimate: true, note: No list price is public.}
arista-7700r4:
  about: Arista 7700R4C-38PE, the Jericho3-AI leaf of the Distributed Etherlink Switch
  ports: {value: 38, source: meta-dsf}
  host_ports: {value: 18, source: meta-dsf}
  port_speed: {value: 800G, source: meta-dsf}
  protocol: {value: ethernet, source: meta-dsf}
  schedules: {value: true, source: meta-dsf}
  spine: {value: arista-7720r4, source: meta-dsf}
  breakout: {value: 2, estimate: true, note: Fabric ports split into two links of 400G.}
  latency: {value: 1.5us, estimate: true, note: "A leaf, a spine and a leaf together as one deep-buffered switch."}
  buffer: {value: 16GB, source: meta-dsf}
  rack_units: {value: 2, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 593W, source: amd-cluster-design}
  price_usd: {value: 45000, range: [27000, 68000], estimate: true, note: No list price is public.}
arista-7720r4:
  about: Arista 7720R4-128PE, the Ramon3 spine of the Distributed Etherlink Switch
  ports: {value: 128, source: meta-dsf}
  port_speed: {value: 800G, source: meta-dsf}
  protocol: {value: ethernet, source: meta-dsf}
  schedules: {value: true, source: meta-dsf}
  breakout: {value: 2, estimate: true, note: Ports split into two links of 400G.}
  latency: {value: 1us, estimate: true, note: "A leaf, a spine and a leaf together as one deep-buffered switch."}
  buffer: {value: 128MB, estimate: true, note: "None is published; the generic switch's, for four times its capacity."}
  rack_units: {value: 7, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 1032W, source: amd-cluster-design}
  price_usd: {value: 100000, range: [60000, 150000], estimate: true, note: No list price is public.}
qfx5240:
  about: Juniper QFX5240-64OD, 64 ports of 800G Ethernet on Tomahawk 5
  ports: {value: 64, source: switch-data-sheets}
  port_speed: {value: 800G, source: switch-data-sheets}
  protocol: {value: ethernet, source: switch-data-sheets}
  breakout: {value: 4, source: switch-data-sheets}
  latency: {value: 750ns, source: juniper-qfx, note: For the whole family.}
  buffer: {value: 165MB, source: switch-data-sheets}
  cell: {value: 254, source: sonic-tomahawk-5}
  headroom_rule: {value: broadcom, source: sonic-tomahawk-5-headroom}
  pause_delay: {value: 2.45us, source: sonic-tomahawk-5-headroom, note: Fitted so that no figure is undercut.}
  rack_units: {value: 2, source: switch-data-sheets}
  power: {value: 540W, source: amd-cluster-design, note: AMD's typical figure for 51.2T switches.}
  price_usd: {value: 45000, range: [27000, 68000], estimate: true, note: No list price is public.}
ptx10008:
  about: Juniper PTX10008, a chassis with 288 ports of 800G Ethernet and deep buffers
  ports: {value: 288, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  port_speed: {value: 800G, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  protocol: {value: ethernet, estimate: true, note: As the whole product line.}
  breakout: {value: 4, estimate: true, note: A port of 800G is taken to split into links of 200G.}
  latency: {value: 4us, estimate: true, note: Typical for switches that queue in external memory.}
  buffer: {value: 256GB, estimate: true, note: 32 GB for each of 8 line cards.}
  rack_units: {value: 13, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  power: {value: 14kW, estimate: true, note: About 50 W for each port.}
  price_usd: {value: 800000, range: [480000, 1200000], estimate: true, note: No list price is public.}
sn2201:
  about: NVIDIA SN2201, 48 ports of 1G Ethernet for out-of-band management
  ports: {value: 48, source: netbox}
  port_speed: {value: 1G, source: netbox}
  protocol: {value: ethernet, source: netbox}
  breakout: {value: 1, source: netbox}
  rack_units: {value: 1, source: netbox}
  power: {value: 100W, estimate: true, note: As the data sheet is commonly quoted; not checked.}
  price_usd: {value: 5000, range: [3000, 7500], estimate: true, note: No list price is public.}
