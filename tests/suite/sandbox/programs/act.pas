{ Does what its input says. See more_languages.rs. }
{$mode objfpc}{$H+}
uses cthreads, SysUtils;

function Nothing(unused: pointer): PtrInt;
begin
  Nothing := 0;
end;

var
  line, verb, path: string;
  target: text;
  count: int64;
begin
  readln(line);
  verb := copy(line, 1, pos(' ', line) - 1);
  path := copy(line, pos(' ', line) + 1, length(line));
  assign(target, path);
  try
    case verb of
      'read': reset(target);
      'write': rewrite(target);
      'spawn': if ExecuteProcess('/bin/true', '') <> 0 then raise EOSError.Create('');
      'thread': WaitForThreadTerminate(BeginThread(@Nothing), 0);
      'crash': raise Exception.Create('on purpose');
      'spin': for count := 1 to 200000000000 do;
      'grow': for count := 1 to 1024 do FillChar(GetMem(1 shl 20)^, 1 shl 20, 1);
    end;
    writeln('done');
  except
    on EInOutError do writeln('blocked');
    on EOSError do writeln('blocked');
  end;
end.
