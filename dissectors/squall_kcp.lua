-- Wireshark dissectors for KCP, and for the frames that may lie around it.
-- Load with: tshark -X lua_script:squall_kcp.lua -r run.pcap

local kcp = Proto("squall_kcp", "KCP (Squall)")
local session = Proto("squall_session", "Squall session frame")
local kcp2k = Proto("squall_kcp2k", "kcp2k header (Squall)")

local kinds = {[81] = "data", [82] = "ack", [83] = "window question", [84] = "window answer"}
local types = {[1] = "game", [0xFF00] = "hello", [0xFF01] = "welcome", [0xFF02] = "reject",
               [0xFF03] = "ping", [0xFF04] = "pong", [0xFF05] = "close"}

local header = {
  {ProtoField.uint32("squall_kcp.conv", "Conversation"), 4},
  {ProtoField.uint8("squall_kcp.cmd", "Kind", base.DEC, kinds), 1},
  {ProtoField.uint8("squall_kcp.frg", "Fragments left"), 1},
  {ProtoField.uint16("squall_kcp.wnd", "Window"), 2},
  {ProtoField.uint32("squall_kcp.ts", "Timestamp"), 4},
  {ProtoField.uint32("squall_kcp.sn", "Sequence number"), 4},
  {ProtoField.uint32("squall_kcp.una", "Expected next"), 4},
  {ProtoField.uint32("squall_kcp.len", "Length"), 4},
}
local data = ProtoField.bytes("squall_kcp.data", "Data")
local crc = ProtoField.uint32("squall_kcp.crc32c", "CRC-32C", base.HEX)
local shard_kinds = {[0xF1] = "data", [0xF2] = "parity"}
local shard_number = ProtoField.uint32("squall_kcp.fec.seqid", "kcp-go FEC number")
local shard_kind = ProtoField.uint16("squall_kcp.fec.kind", "kcp-go FEC kind", base.HEX, shard_kinds)
local shard_size = ProtoField.uint16("squall_kcp.fec.size", "kcp-go FEC size")
local parity = ProtoField.bytes("squall_kcp.fec.parity", "Parity, with any CRC-32C")
local kcp_fields = {data, crc, shard_number, shard_kind, shard_size, parity}
for _, entry in ipairs(header) do table.insert(kcp_fields, entry[1]) end
kcp.fields = kcp_fields

local version = ProtoField.uint8("squall_session.version", "Version")
local conv = ProtoField.uint32("squall_session.conv", "Conversation")
local length = ProtoField.uint16("squall_session.len", "Length")
local message_type = ProtoField.uint16("squall_session.type", "Message type", base.HEX, types)
local path_kinds = {[1] = "path challenge", [2] = "path answer"}
local path_kind = ProtoField.uint8("squall_session.path", "Path frame", base.DEC, path_kinds)
local token = ProtoField.uint64("squall_session.token", "Token", base.HEX)
local bare = ProtoField.bytes("squall_session.unreliable", "Unreliable message")
session.fields = {version, conv, length, message_type, path_kind, token, bare}

local channel = ProtoField.uint8("squall_kcp2k.channel", "Channel", base.DEC, {"reliable", "unreliable"})
local cookie = ProtoField.uint32("squall_kcp2k.cookie", "Cookie")
local mark = ProtoField.uint8("squall_kcp2k.kind", "Kind", base.DEC, {[4] = "data", [5] = "disconnect"})
local message = ProtoField.bytes("squall_kcp2k.unreliable", "Unreliable message, with any CRC-32C")
kcp2k.fields = {channel, cookie, mark, message}

local malformed = ProtoExpert.new("squall_kcp.malformed", "Malformed", expert.group.MALFORMED, expert.severity.ERROR)
kcp.experts = {malformed}

-- Returns where the segments end.
local function add_segments(tvb, at, stop, tree, info, in_session)
  while stop - at >= 24 do
    local kind, size = kinds[tvb(at + 4, 1):uint()], tvb(at + 20, 4):le_uint()
    if not kind or size > stop - at - 24 then break end
    local summary = string.format("%s sn=%d", kind, tvb(at + 12, 4):le_uint())
    local is_last_fragment = tvb(at + 5, 1):uint() == 0
    local segment = tree:add(kcp, tvb(at, 24 + size))
    for _, entry in ipairs(header) do
      segment:add_le(entry[1], tvb(at, entry[2]))
      at = at + entry[2]
    end
    -- Only a message's first fragment has the type, so only known types are shown.
    if in_session and is_last_fragment and size >= 2 and types[tvb(at, 2):uint()] then
      segment:add(message_type, tvb(at, 2))
      summary = summary .. " " .. types[tvb(at, 2):uint()]
    end
    if size > 0 then segment:add(data, tvb(at, size)) end
    segment:append_text(", " .. summary)
    table.insert(info, summary)
    at = at + size
  end
  return at
end

local function finish(tvb, at, pinfo, tree, name, info)
  if tvb:len() - at == 4 then
    tree:add_le(crc, tvb(at, 4))
  elseif at < tvb:len() then
    tree:add_tvb_expert_info(malformed, tvb(at))
  end
  pinfo.cols.protocol = name
  pinfo.cols.info = table.concat(info, ", ")
end

function kcp.dissector(tvb, pinfo, tree)
  local info, at = {}, 0
  local shard = tvb:len() >= 8 and shard_kinds[tvb(4, 2):le_uint()]
  if shard then
    at = shard == "data" and 8 or tvb:len()
    local frame = tree:add(kcp, tvb(0, at))
    frame:add_le(shard_number, tvb(0, 4))
    frame:add_le(shard_kind, tvb(4, 2))
    if shard == "data" then frame:add_le(shard_size, tvb(6, 2)) else frame:add(parity, tvb(6)) end
    table.insert(info, string.format("FEC %s %d", shard, tvb(0, 4):le_uint()))
  end
  finish(tvb, add_segments(tvb, at, tvb:len(), tree, info, false), pinfo, tree, "KCP", info)
end

function session.dissector(tvb, pinfo, tree)
  local info, at = {}, 0
  while tvb:len() - at >= 7 and (tvb(at, 1):uint() == 1 or tvb(at, 1):uint() == 2) do
    local stop = at + 7 + tvb(at + 5, 2):uint()
    if stop > tvb:len() then break end
    local frame = tree:add(session, tvb(at, stop - at))
    frame:add(version, tvb(at, 1))
    frame:add(conv, tvb(at + 1, 4))
    frame:add(length, tvb(at + 5, 2))
    local path = stop == at + 16 and path_kinds[tvb(at + 7, 1):uint()]
    if tvb(at, 1):uint() == 2 then
      if stop > at + 7 then frame:add(bare, tvb(at + 7, stop - at - 7)) end
      table.insert(info, "unreliable")
    elseif path then
      frame:add(path_kind, tvb(at + 7, 1))
      frame:add(token, tvb(at + 8, 8))
      table.insert(info, path)
    elseif add_segments(tvb, at + 7, stop, frame, info, true) < stop then
      frame:add_proto_expert_info(malformed)
    end
    at = stop
  end
  finish(tvb, at, pinfo, tree, "KCP session", info)
end

function kcp2k.dissector(tvb, pinfo, tree)
  local info, at = {}, 0
  local which = tvb:len() > 5 and tvb(0, 1):uint()
  if which == 1 or which == 2 then
    local frame = tree:add(kcp2k, tvb(0, which == 1 and 5 or tvb:len()))
    frame:add(channel, tvb(0, 1))
    frame:add_le(cookie, tvb(1, 4))
    if which == 1 then
      at = add_segments(tvb, 5, tvb:len(), tree, info, false)
    else
      frame:add(mark, tvb(5, 1))
      if tvb:len() > 6 then frame:add(message, tvb(6)) end
      info, at = {"unreliable"}, tvb:len()
    end
  end
  finish(tvb, at, pinfo, tree, "kcp2k", info)
end

DissectorTable.get("udp.port"):add(29910, kcp2k)
DissectorTable.get("udp.port"):add(29900, kcp)
DissectorTable.get("udp.port"):add(29901, session)
