# Does what its input says. See more_languages.rs.
verb, path = gets.split
begin
  case verb
  when 'read' then File.read(path)
  when 'write' then File.write(path, 'x')
  when 'spawn' then system('/bin/true', exception: true)
  when 'thread' then Thread.new { 1 }.join
  when 'crash' then raise 'on purpose'
  when 'spin' then 20_000_000_000.times {}
  when 'grow' then Array.new(1024) { 'x' * (1 << 20) }
  end
  puts 'done'
rescue SystemCallError
  puts 'blocked'
end
