-- Shows ENet's, QUIC's, plug-ins' and filtered datagrams as plain data, so that Wireshark's heuristics
-- do not take them for STUN or the like.
-- Load with: tshark -X lua_script:squall_opaque.lua -r run.pcap

for _, port in ipairs({4433, 7777, 29903}) do
  DissectorTable.get("udp.port"):add(port, Dissector.get("data"))
end
