-- A Wireshark dissector for Squall's Mercury packets: flags, footers and nested piggybacks.
-- Load with: tshark -X lua_script:squall_mercury.lua -r run.pcap

local mercury = Proto("squall_mercury", "Mercury (Squall)")

local flag_names = {"requests", "piggybacks", "acks", "on_channel", "reliable", "fragment",
                    "numbered", "indexed", "checksum", "create_channel", "cumulative_ack"}
local f = {
  flags = ProtoField.uint16("squall_mercury.flags", "Flags", base.HEX),
  checksum = ProtoField.uint32("squall_mercury.checksum", "Checksum", base.HEX),
  crc = ProtoField.uint32("squall_mercury.crc32c", "CRC-32C", base.HEX),
  piggyback = ProtoField.uint16("squall_mercury.piggyback", "Piggyback, at depth"),
  channel = ProtoField.uint32("squall_mercury.channel", "Channel"),
  version = ProtoField.uint32("squall_mercury.version", "Channel version"),
  cumulative_ack = ProtoField.uint32("squall_mercury.cumulative_ack", "Cumulative ACK"),
  ack_count = ProtoField.uint8("squall_mercury.ack_count", "ACK count"),
  ack = ProtoField.uint32("squall_mercury.ack", "ACK"),
  seq = ProtoField.uint32("squall_mercury.seq", "Sequence number"),
  first_request = ProtoField.uint16("squall_mercury.first_request", "First request"),
  fragment_last = ProtoField.uint32("squall_mercury.fragment_last", "Last fragment"),
  fragment_first = ProtoField.uint32("squall_mercury.fragment_first", "First fragment"),
  messages = ProtoField.bytes("squall_mercury.messages", "Messages"),
}
for i, name in ipairs(flag_names) do
  f["flag_" .. name] = ProtoField.bool("squall_mercury.flags." .. name, name, 16, nil, math.floor(2 ^ (i - 1)))
end
mercury.fields = f

local malformed = ProtoExpert.new("squall_mercury.malformed", "Malformed", expert.group.MALFORMED, expert.severity.ERROR)
mercury.experts = {malformed}

local crc_table = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do crc = bit.bxor(bit.rshift(crc, 1), bit.band(-bit.band(crc, 1), 0x82F63B78)) end
  crc_table[byte] = crc
end

-- No flag announces the trailer, so a datagram has one if its last four bytes are right.
local function ends_in_crc32c(tvb)
  local size = tvb:len() - 4
  if size < 2 then return false end
  local bytes, crc = tvb:raw(0, size), -1
  for at = 1, size do
    crc = bit.bxor(bit.rshift(crc, 8), crc_table[bit.band(bit.bxor(crc, bytes:byte(at)), 0xFF)])
  end
  return bit.bnot(crc) == tvb(size, 4):le_int()
end

-- Footers are read from the end backwards. A packet that is too short raises an error.
local function add_packet(tvb, start, stop, tree, info, depth)
  local function take(size)
    assert(stop - size >= start + 2)
    stop = stop - size
    return tvb(stop, size)
  end
  local function footer(field, size)
    local range = take(size)
    tree:add_le(field, range)
    return range:le_uint()
  end

  assert(stop - start >= 2)
  local flags, has = tvb(start, 2), {}
  local flag_tree = tree:add_le(f.flags, flags)
  for i, name in ipairs(flag_names) do
    has[name] = math.floor(flags:le_uint() / 2 ^ (i - 1)) % 2 == 1
    flag_tree:add_le(f["flag_" .. name], flags)
  end
  assert(flags:le_uint() < 2 ^ #flag_names)

  local place, words = #info + 1, {}
  if has.checksum then footer(f.checksum, 4) end
  local more = has.piggybacks
  while more do
    local length = take(2):le_int()
    more = length >= 0
    if not more then length = -length - 1 end
    local range = take(length)
    add_packet(tvb, stop, stop + length, tree:add(f.piggyback, range, depth + 1), info, depth + 1)
  end
  if has.indexed then
    table.insert(words, string.format("channel=%d", footer(f.channel, 4)))
    footer(f.version, 4)
  end
  if has.cumulative_ack then table.insert(words, string.format("ack<%d", footer(f.cumulative_ack, 4))) end
  if has.acks then
    for _ = 1, footer(f.ack_count, 1) do table.insert(words, string.format("ack=%d", footer(f.ack, 4))) end
  end
  if has.numbered then table.insert(words, 1, string.format("seq=%d", footer(f.seq, 4))) end
  if has.requests then footer(f.first_request, 2) end
  if has.fragment then
    footer(f.fragment_last, 4)
    footer(f.fragment_first, 4)
    table.insert(words, "fragment")
  end
  if stop > start + 2 then tree:add(f.messages, tvb(start + 2, stop - start - 2)) end

  local kind = has.reliable and "reliable" or stop > start + 2 and "unreliable" or "acks"
  table.insert(info, place, (depth > 0 and "piggyback" or kind) .. " " .. table.concat(words, " "))
end

function mercury.dissector(tvb, pinfo, root)
  local tree, info, stop = root:add(mercury, tvb()), {}, tvb:len()
  if ends_in_crc32c(tvb) then
    stop = stop - 4
    tree:add_le(f.crc, tvb(stop, 4))
  end
  if not pcall(add_packet, tvb, 0, stop, tree, info, 0) then tree:add_proto_expert_info(malformed) end
  pinfo.cols.protocol = "Mercury"
  pinfo.cols.info = table.concat(info, ", ")
end

DissectorTable.get("udp.port"):add(20013, mercury)
DissectorTable.get("udp.port"):add(20014, mercury)
