-- Does what its input says. See more_languages.rs.
import Control.Concurrent
import Control.Exception
import Control.Monad
import qualified Data.ByteString as Bytes
import System.Process

act :: String -> FilePath -> IO ()
act "read" path = void (Bytes.readFile path)
act "write" path = writeFile path "x"
act "spawn" _ = callProcess "/bin/true" []
act "thread" _ = newEmptyMVar >>= \box -> forkIO (putMVar box ()) >> takeMVar box
act "crash" _ = error "on purpose"
act "spin" _ = replicateM_ 20000000000 yield
act "grow" _ = mapM (\size -> evaluate (Bytes.replicate (2 ^ 20 + size) 1)) [1 .. 1024] >>= print . sum . map Bytes.last

main :: IO ()
main = do
  [verb, path] <- words <$> getLine
  (act verb path >> putStrLn "done") `catch` \e -> const (putStrLn "blocked") (e :: IOException)
