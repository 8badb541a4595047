// Written on CreateProcess. libuv cannot pin a child before it runs, nor give it a job of its own,
// through which we suspend and end its descendants too: a virtual environment's python.exe only
// starts the real one.
#include "system/process.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <fstream>
#include <set>

#include "system/platform.h"
#include "system/shared_library.h"
#include "system/windows/api.h"

namespace trainbench {
namespace {

constexpr int never_started = 127;

std::wstring command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return widened(line);
}

std::wstring environment_block(const Environment& given) {
  Environment variables;
  for (const auto& [name, value] : given) variables[boost::algorithm::to_upper_copy(name)] = value;
  if (variables.contains("TMPDIR")) variables["TMP"] = variables["TEMP"] = variables["TMPDIR"];
  std::wstring block;
  for (const auto& [name, value] : variables) block += widened(name + '=' + value) + L'\0';
  return block + L'\0';
}

Handle open_for_child(const std::filesystem::path& path, DWORD access, DWORD creation) {
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  return own(CreateFileW(path.c_str(), access | SYNCHRONIZE | FILE_READ_ATTRIBUTES,
                         FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherited,
                         creation, FILE_ATTRIBUTE_NORMAL, nullptr));
}

// A process lies in one processor group, which is that of the first CPU.
GROUP_AFFINITY affinity_of(const std::vector<int>& cpus) {
  GROUP_AFFINITY affinity{};
  affinity.Group = static_cast<WORD>(cpus.front() / cpus_per_group);
  for (const int cpu : cpus) {
    if (cpu / cpus_per_group == affinity.Group)
      affinity.Mask |= KAFFINITY{1} << cpu % cpus_per_group;
  }
  return affinity;
}

// Its processes end when the last handle to it closes, as ours does however we die.
Handle make_job() {
  Handle job = own(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  if (!job || !SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits,
                                       sizeof limits)) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                            "cannot make a job object");
  }
  return job;
}

std::vector<Handle> processes_of(HANDLE job) {
  struct {
    JOBOBJECT_BASIC_PROCESS_ID_LIST list;
    std::array<ULONG_PTR, 1024> room;
  } found{};
  QueryInformationJobObject(job, JobObjectBasicProcessIdList, &found, sizeof found, nullptr);
  const ULONG_PTR* ids = found.list.ProcessIdList;
  std::vector<Handle> processes;
  for (DWORD at = 0; at < found.list.NumberOfProcessIdsInList; ++at) {
    Handle process = own(OpenProcess(PROCESS_ALL_ACCESS, FALSE, static_cast<DWORD>(ids[at])));
    // It may have ended meanwhile, and left its id to another.
    BOOL is_ours = FALSE;
    if (process && IsProcessInJob(process.get(), job, &is_ours) && is_ours) {
      processes.push_back(std::move(process));
    }
  }
  return processes;
}

// The documented calls stop one thread at a time, and would miss one that starts meanwhile.
void call_ntdll(const char* function, const Handle& process) {
  static const SharedLibrary ntdll("ntdll.dll", SharedLibrary::Loading::only_if_loaded);
  ntdll.symbol<LONG NTAPI(HANDLE)>(function)(process.get());
}

// The child is in the job from its first moment, and inherits these streams and no other handle.
// It is left suspended. Returns nothing if it cannot be started.
std::optional<PROCESS_INFORMATION> create_process(const Command& command, HANDLE job,
                                                  std::array<HANDLE, 3> streams) {
  std::optional<std::filesystem::path> program =
      find_program(command.arguments.at(0), command.environment);
  SetLastError(ERROR_FILE_NOT_FOUND);
  if (!program) return std::nullopt;
  SIZE_T bytes = 0;
  InitializeProcThreadAttributeList(nullptr, 3, 0, &bytes);
  std::vector<std::byte> attributes(bytes);
  STARTUPINFOEXW startup{};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 3, 0, &bytes);
  const auto set = [&](DWORD_PTR attribute, auto& value) {
    UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, static_cast<void*>(&value),
                              sizeof value, nullptr, nullptr);
  };
  set(PROC_THREAD_ATTRIBUTE_JOB_LIST, job);
  set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams);
  GROUP_AFFINITY affinity = command.cpus.empty() ? GROUP_AFFINITY{} : affinity_of(command.cpus);
  if (affinity.Mask != 0 && GetActiveProcessorGroupCount() > 1) {
    set(PROC_THREAD_ATTRIBUTE_GROUP_AFFINITY, affinity);
  }
  startup.StartupInfo.cb = sizeof startup;
  startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  startup.StartupInfo.hStdInput = streams[0];
  startup.StartupInfo.hStdOutput = streams[1];
  startup.StartupInfo.hStdError = streams[2];

  // In a group of its own, Ctrl-C does not reach it.
  constexpr DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                          EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION child{};
  const BOOL created =
      CreateProcessW(program->make_preferred().c_str(), command_line(command.arguments).data(),
                     nullptr, nullptr, TRUE, flags, environment_block(command.environment).data(),
                     command.working_folder.empty() ? nullptr : command.working_folder.c_str(),
                     &startup.StartupInfo, &child);
  const DWORD error = GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  SetLastError(error);
  if (!created) return std::nullopt;
  if (affinity.Mask != 0) SetProcessAffinityMask(child.hProcess, affinity.Mask);
  return child;
}

}  // namespace

struct Process::Native {
  Handle job = make_job();
  Handle process = own(nullptr);  // none if it could not be started
  std::vector<Handle> suspended;
};

std::string Ending::describe() const {
  const std::map<DWORD, const char*> exceptions{{0xc0000005, "access violation"},
                                                {0xc000001d, "illegal instruction"},
                                                {0xc00000fd, "stack overflow"},
                                                {0xc000013a, "interrupted"},
                                                {0xc0000409, "aborted"}};
  if (exit_code == never_started) return "could not be started, or lacks a DLL";
  if (signal == 0) return fmt::format("exited with code {}", exit_code);
  const auto known = exceptions.find(static_cast<DWORD>(signal));
  return fmt::format("was ended by exception {:#x}{}", static_cast<DWORD>(signal),
                     known == exceptions.end() ? "" : fmt::format(" ({})", known->second));
}

Process::Process(const Command& command, const std::filesystem::path& output,
                 const std::filesystem::path& errors)
    : native_(std::make_unique<Native>()) {
  const Handle input =
      open_for_child(command.input.empty() ? "NUL" : command.input, GENERIC_READ, OPEN_EXISTING);
  const Handle output_file = open_for_child(output, FILE_APPEND_DATA, OPEN_ALWAYS);
  const Handle errors_file = open_for_child(errors, FILE_APPEND_DATA, OPEN_ALWAYS);
  const auto child = create_process(command, native_->job.get(),
                                    {input.get(), output_file.get(), errors_file.get()});
  if (!child) {
    const std::string cause = last_error_text();
    std::ofstream(errors, std::ios::app)
        << "cannot start " << command.arguments[0] << ": " << cause << '\n';
    return;
  }
  id_ = static_cast<int>(child->dwProcessId);
  native_->process = own(child->hProcess);
  ResumeThread(own(child->hThread).get());
}

Process::~Process() {
  // Until they have ended, the files that they hold cannot be removed.
  const std::vector<Handle> processes = processes_of(native_->job.get());
  TerminateJobObject(native_->job.get(), 1);
  constexpr DWORD limit_milliseconds = 10'000;
  for (const Handle& process : processes) WaitForSingleObject(process.get(), limit_milliseconds);
}

void Process::suspend() const {
  if (!native_->suspended.empty()) return;
  native_->suspended = processes_of(native_->job.get());
  for (const Handle& process : native_->suspended) call_ntdll("NtSuspendProcess", process);
}

void Process::resume() const {
  for (const Handle& process : native_->suspended) call_ntdll("NtResumeProcess", process);
  native_->suspended.clear();
}

void Process::terminate() const {
  // For a group that has ended, the event would go to every process of the console.
  if (!ending()) GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(id_));
}

std::optional<Ending> Process::ending() const {
  if (!native_->process) return Ending{.exit_code = never_started};
  if (WaitForSingleObject(native_->process.get(), 0) != WAIT_OBJECT_0) return std::nullopt;
  DWORD code = 0;
  GetExitCodeProcess(native_->process.get(), &code);
  constexpr DWORD dll_not_found = 0xc0000135;
  constexpr DWORD entry_point_not_found = 0xc0000139;
  constexpr DWORD first_exception = 0x80000000;
  if (code == dll_not_found || code == entry_point_not_found) return Ending{never_started};
  return code >= first_exception ? Ending{.signal = static_cast<int>(code)}
                                 : Ending{.exit_code = static_cast<int>(code)};
}

std::vector<std::string> Process::loaded_files() const {
  std::set<std::string> files;
  for (const Handle& process : processes_of(native_->job.get())) {
    for (const std::string& file : files_loaded_by(process.get())) {
      if (!file.empty() && !file.ends_with(".exe")) files.insert(file);
    }
  }
  return {files.begin(), files.end()};
}

}  // namespace trainbench
